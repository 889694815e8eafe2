use std::convert::Infallible;
use std::time::Duration;

use jiff::Span;
use tokio::time::sleep;
use tracing::warn;

use crate::database::{self, Pool};

const INTERVAL: Duration = Duration::from_secs(3600);
const RETRY_WAIT: Duration = Duration::from_secs(300);

/// Drops raw rows older than `age`, now and each hour.
pub(super) async fn run(pool: &Pool, age: Option<Span>) -> Infallible {
    let Some(age) = age else { return std::future::pending().await };
    loop {
        match expire(pool, age).await {
            Ok(()) => sleep(INTERVAL).await,
            Err(error) => {
                warn!("cannot drop expired rows: {}", database::describe(&error));
                sleep(RETRY_WAIT).await;
            }
        }
    }
}

async fn expire(pool: &Pool, age: Span) -> anyhow::Result<()> {
    // Out of the pool, so that loading never inherits a connection that is still busy with this.
    let connection = database::Connection::take(pool.get().await?);
    connection.execute("CALL rtkmon_store.expire_messages($1)", &[&age.to_string()]).await?;
    Ok(())
}
