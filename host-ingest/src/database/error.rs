use tokio_postgres::error::{DbError, SqlState};

/// The cause in one line, with the setting that it points to.
pub fn describe(error: &anyhow::Error) -> String {
    let Some(reply) = error.chain().find_map(|cause| cause.downcast_ref::<DbError>()) else {
        let cause = error.root_cause().to_string();
        return match cause.as_str() {
            "password missing" => "it asks for a password (DB_PASSWORD)".to_owned(),
            _ if cause.contains("lookup address") => format!("{cause} (DB_HOST)"),
            _ => cause,
        };
    };
    let setting = match *reply.code() {
        SqlState::INVALID_PASSWORD | SqlState::INVALID_AUTHORIZATION_SPECIFICATION => {
            " (DB_USER, DB_PASSWORD, RTKMON_DB_TLS)"
        }
        SqlState::INVALID_CATALOG_NAME => " (DB_NAME)",
        _ => "",
    };
    format!("{}{setting}", reply.message())
}
