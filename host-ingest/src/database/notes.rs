//! Rare things, which go to stored procedures as JSON.

use std::collections::BTreeMap;

use deadpool_postgres::Transaction;
use serde::Serialize;
use serde_json::Value;

/// Each field is the argument of the procedure `record_` and its name.
#[derive(Default, Serialize)]
pub struct Notes {
    pub connections: Vec<Value>,
    pub sourcetables: Vec<Value>,
    pub events: Vec<Value>,
    pub evictions: Vec<Value>,
    /// By stream ID.
    pub faults: BTreeMap<i32, Faults>,
    pub(super) observation_types: Vec<Value>,
    pub(super) station_info: Vec<Value>,
}

/// Counts to add to a stream's.
#[derive(Default, Serialize)]
pub struct Faults {
    pub skipped_bytes: u64,
    pub crc_failures: u64,
    pub malformed_messages: u64,
}

impl Notes {
    pub async fn store(&self, transaction: &Transaction<'_>) -> anyhow::Result<()> {
        let arguments: BTreeMap<String, Value> =
            serde_json::from_value(serde_json::to_value(self)?)?;
        for (name, argument) in arguments {
            if argument.as_array().is_some_and(Vec::is_empty)
                || argument.as_object().is_some_and(|map| map.is_empty())
            {
                continue;
            }
            let statement =
                transaction.prepare_cached(&format!("CALL rtkmon_store.record_{name}($1)")).await?;
            transaction.execute(&statement, &[&argument]).await?;
        }
        Ok(())
    }
}
