//! Brings the schema up to date, and hands out the IDs that rows need.

use anyhow::{anyhow, ensure};
use refinery_core::error::Kind;
use refinery_core::{Migration, Runner};
use tokio_postgres::types::Json;

use super::{Connection, cell};
use crate::stream::StreamName;

macro_rules! migrations {
    ($($name:literal),+) => { [$(($name, include_str!(concat!("../../sql/", $name, ".sql")))),+] };
}

const MIGRATIONS: [(&str, &str); 5] =
    migrations!["V1__tables", "V2__procedures", "V3__views", "V4__ntripmonitor", "V5__imports"];

/// "rtkmon" in ASCII.
const MIGRATION_LOCK: i64 = 0x7274_6B6D_6F6E;

/// Checks, without changing anything, that the server will do. Returns what it is.
pub async fn survey(connection: &Connection) -> anyhow::Result<String> {
    let query = "SELECT current_setting('server_version_num')::integer / 10000,
        (SELECT extversion FROM pg_extension WHERE extname = 'timescaledb'),
        current_setting('timescaledb.disable_load', true) IS NOT NULL,
        has_database_privilege(current_database(), 'CREATE') OR to_regnamespace('rtkmon_store') IS NOT NULL,
        current_setting('server_encoding')";
    let row = connection.query_one(query, &[]).await?;
    let version: i32 = row.get(0);
    ensure!(version >= 14, "PostgreSQL {version} is too old: 14 or later is needed");
    ensure!(row.get::<_, bool>(3), "this user may not create schemas in it (DB_USER)");
    let encoding: &str = row.get(4);
    ensure!(
        ["UTF8", "SQL_ASCII"].contains(&encoding),
        "its encoding {encoding} cannot hold all that casters send: UTF8 is needed"
    );
    Ok(match (row.get::<_, Option<String>>(1), row.get(2)) {
        (Some(extension), _) => format!("PostgreSQL {version} with TimescaleDB {extension}"),
        (None, true) => format!("PostgreSQL {version}, with TimescaleDB available"),
        (None, false) => format!("PostgreSQL {version} without TimescaleDB"),
    })
}

/// Safe to call from many processes at once. After an error, discard the connection, which may
/// hold a lock. Returns why NTRIPmonitor's views are not in `public`, if they are not.
pub async fn migrate(connection: &mut Connection) -> anyhow::Result<Option<String>> {
    survey(connection).await?;
    connection.execute("SELECT pg_advisory_lock($1)", &[&MIGRATION_LOCK]).await?;
    // IF NOT EXISTS would want the right to create schemas even so.
    let create = "DO $$ BEGIN IF to_regnamespace('rtkmon_store') IS NULL THEN CREATE SCHEMA rtkmon_store; END IF; END $$";
    connection.batch_execute(create).await?;

    let migrations = MIGRATIONS.iter().map(|(name, sql)| Migration::unapplied(name, sql));
    let mut runner = Runner::new(&migrations.collect::<Result<Vec<_>, _>>()?).set_grouped(true);
    runner.set_migration_table_name("rtkmon_store.migrations");
    runner.run_async(&mut ***connection).await.map_err(|error| match error.kind() {
        Kind::MissingVersion(_) => {
            anyhow!("its schema is from a newer rtkmon, and is left untouched")
        }
        _ => error.into(),
    })?;

    connection.execute("CALL rtkmon_store.record_labels($1)", &[&cell::labels()]).await?;
    let obstacle =
        connection.query_one("SELECT rtkmon_store.publish_ntripmonitor_views()", &[]).await?.get(0);
    connection.execute("SELECT pg_advisory_unlock($1)", &[&MIGRATION_LOCK]).await?;
    Ok(obstacle)
}

/// The streams' IDs, in the same order.
pub async fn register_streams(
    connection: &Connection,
    names: &[StreamName],
) -> anyhow::Result<Vec<i32>> {
    Ok(connection
        .query_one("SELECT rtkmon_store.register_streams($1)", &[&Json(names)])
        .await?
        .get(0))
}

/// The first of `count` new IDs.
pub async fn reserve_message_ids(connection: &Connection, count: usize) -> anyhow::Result<i64> {
    if count == 0 {
        return Ok(0);
    }
    let statement =
        connection.prepare_cached("SELECT rtkmon_store.reserve_message_ids($1)").await?;
    Ok(connection.query_one(&statement, &[&(count as i64)]).await?.get(0))
}
