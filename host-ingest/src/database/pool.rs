use std::time::Duration;

use anyhow::Context;
use deadpool_postgres::{Hook, HookError, Manager, Runtime};
use tokio_postgres::NoTls;
use tokio_postgres::config::SslMode;
use tokio_postgres_rustls::MakeRustlsConnect;

use crate::config::Database;

/// One connection loads, and one expires old rows.
const POOL_SIZE: usize = 2;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// How long either side waits for a peer that the network has cut off.
const DEAD_PEER_TIMEOUT: Duration = Duration::from_secs(20);

/// The server must let go of a vanished decoder, even one that waits for a lock (which a server
/// on Windows cannot check). And the positions rely on reading what was committed last, whatever
/// the database's own default.
const SESSION_SETTINGS: &str = "
    SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 2;
    SET default_transaction_isolation = 'read committed'; SET statement_timeout = 0; SET jit = off;
    DO $$ BEGIN SET client_connection_check_interval = '20s';
    EXCEPTION WHEN invalid_parameter_value THEN NULL; END $$";

pub type Connection = deadpool_postgres::Client;

#[derive(Clone)]
pub struct Pool(deadpool_postgres::Pool);

impl Pool {
    /// Connects only when a connection is asked for.
    pub fn new(database: &Database) -> anyhow::Result<Self> {
        let mut config = tokio_postgres::Config::new();
        config.host(&database.host).port(database.port).dbname(&database.name).user(&database.user);
        config.application_name("rtkmon").keepalives_idle(DEAD_PEER_TIMEOUT / 2);
        config.keepalives_interval(DEAD_PEER_TIMEOUT / 4).keepalives_retries(2);
        if let Some(password) = &database.password {
            config.password(password.expose());
        }
        let manager = if database.tls {
            config.ssl_mode(SslMode::Require);
            Manager::new(
                config,
                MakeRustlsConnect::new(crate::tls::client_config(database.authorities.as_deref())?),
            )
        } else {
            Manager::new(config, NoTls)
        };
        let configure = Hook::async_fn(|client: &mut deadpool_postgres::ClientWrapper, _| {
            Box::pin(async {
                client.batch_execute(SESSION_SETTINGS).await.map_err(HookError::Backend)
            })
        });
        let pool =
            deadpool_postgres::Pool::builder(manager).max_size(POOL_SIZE).runtime(Runtime::Tokio1);
        Ok(Self(pool.create_timeout(Some(CONNECT_TIMEOUT)).post_create(configure).build()?))
    }

    pub async fn get(&self) -> anyhow::Result<Connection> {
        match self.0.get().await {
            Ok(connection) => Ok(connection),
            Err(deadpool_postgres::PoolError::Backend(error)) => Err(error.into()),
            Err(deadpool_postgres::PoolError::Timeout(_)) => anyhow::bail!("no answer in 10 s"),
            Err(error) => Err(error).context("cannot open a session"),
        }
    }

    /// After an error, nothing is known of a connection's state.
    pub fn discard(connection: Connection) {
        drop(Connection::take(connection));
    }
}
