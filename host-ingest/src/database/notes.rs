//! Rare things, which go to stored procedures as JSON.

use std::collections::BTreeMap;
use std::ops::Range;

use deadpool_postgres::Transaction;
use rtkmon_core::time::Timestamp;
use serde::Serialize;
use serde_json::{Value, json};
use tracing::error;

use crate::clock::{self, calendar};
use crate::journal::Severity;

/// The SQLSTATE classes for a value that is wrong or too large, which no retry will mend.
const REFUSALS: [&str; 2] = ["22", "54"];

#[derive(Default)]
pub struct Notes {
    pub connections: Vec<Value>,
    /// As text, since a tree of a large table would take twenty times the memory.
    pub sourcetables: Vec<String>,
    pub evictions: Vec<Value>,
    /// By stream ID.
    pub faults: BTreeMap<i32, Faults>,
    pub(super) observation_types: Vec<Value>,
    pub(super) station_info: Vec<Value>,
    events: Vec<Value>,
}

/// Counts to add to a stream's.
#[derive(Default, Serialize)]
pub struct Faults {
    pub skipped_bytes: u64,
    pub crc_failures: u64,
    pub malformed_messages: u64,
}

impl Notes {
    pub fn add_event(
        &mut self,
        period: Range<Timestamp>,
        kind: &str,
        severity: Severity,
        message: &str,
    ) {
        self.events.push(json!({
            "started_at": calendar(period.start),
            "ended_at": calendar(period.end),
            "kind": kind,
            "severity": severity,
            "message": message,
        }));
    }

    /// What the database refuses becomes an event, or it would hold up every frame behind it.
    pub async fn store(mut self, transaction: &mut Transaction<'_>) -> anyhow::Result<()> {
        let lists = [
            ("connections", &self.connections),
            ("evictions", &self.evictions),
            ("observation_types", &self.observation_types),
            ("station_info", &self.station_info),
        ];
        let mut calls = Vec::new();
        for (name, items) in lists.into_iter().filter(|(_, items)| !items.is_empty()) {
            calls.push((name, serde_json::to_string(items)?));
        }
        if !self.faults.is_empty() {
            calls.push(("faults", serde_json::to_string(&self.faults)?));
        }
        calls.extend(self.sourcetables.drain(..).map(|table| ("sourcetable", table)));
        for (name, argument) in calls {
            let attempt = transaction.savepoint("note").await?;
            let Err(error) = record(&attempt, name, &argument).await else {
                attempt.commit().await?;
                continue;
            };
            let refusal =
                error.as_db_error().filter(|reply| REFUSALS.contains(&&reply.code().code()[..2]));
            let Some(refusal) = refusal else { return Err(error.into()) };
            let message = format!("the database refused a record of {name}: {}", refusal.message());
            attempt.rollback().await?;
            error!("{message}");
            self.add_event(clock::now()..clock::now(), "refused", Severity::Critical, &message);
        }
        if !self.events.is_empty() {
            record(transaction, "events", &serde_json::to_string(&self.events)?).await?;
        }
        Ok(())
    }
}

async fn record(
    transaction: &Transaction<'_>,
    name: &str,
    json: &str,
) -> Result<u64, tokio_postgres::Error> {
    let call = transaction
        .prepare_cached(&format!("CALL rtkmon_store.record_{name}($1::text::jsonb)"))
        .await?;
    transaction.execute(&call, &[&json]).await
}
