use std::collections::BTreeSet;

use futures_util::future::select_all;
use tokio::sync::watch;
use tracing::{info, warn};

use crate::clock;
use crate::journal::Appender;
use crate::worker::Health;

/// Says once, for all decoders together, when the database cannot be used and when it can.
pub(super) async fn watch_database(
    database: String,
    mut decoders: Vec<watch::Receiver<Health>>,
    events: Appender,
) {
    let (mut told, mut is_storing, mut outage) = (BTreeSet::new(), false, None);
    while select_all(decoders.iter_mut().map(|decoder| Box::pin(decoder.changed()))).await.0.is_ok()
    {
        let reports: Vec<_> =
            decoders.iter().filter_map(|decoder| decoder.borrow().clone()).collect();
        for trouble in reports.iter().filter_map(|report| report.as_ref().err()) {
            is_storing = false;
            if told.insert(trouble.clone()) {
                let message = format!(
                    "cannot store in the database {database}: {trouble}; frames wait in the journal"
                );
                warn!("{message}");
                outage.get_or_insert((clock::now(), message));
            }
        }
        if !is_storing && !reports.is_empty() && reports.iter().all(Result::is_ok) {
            info!("storing in the database {database}");
            is_storing = true;
            told.clear();
            if let Some((since, message)) = outage.take() {
                super::keep(&events, since, "database", &message);
            }
        }
    }
}
