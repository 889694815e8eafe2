//! Whom to trust, for casters and the database alike.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use anyhow::ensure;
use rustls::crypto::CryptoProvider;
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use rustls::{ClientConfig, RootCertStore};

static SYSTEM_AUTHORITIES: LazyLock<Arc<RootCertStore>> = LazyLock::new(|| {
    let mut store = RootCertStore::empty();
    store.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
    store.into()
});

pub fn provider() -> Arc<CryptoProvider> {
    #[allow(deprecated, reason = "ring lacks post-quantum key exchange, but builds in seconds")]
    rustls::crypto::ring::default_provider().into()
}

/// Trusts the authorities in `private` alone, or else the system's.
pub(crate) fn client_config(private: Option<&Path>) -> anyhow::Result<ClientConfig> {
    let authorities = match private {
        Some(path) => read_authorities(path)?.into(),
        None => SYSTEM_AUTHORITIES.clone(),
    };
    let builder =
        ClientConfig::builder_with_provider(provider()).with_safe_default_protocol_versions()?;
    Ok(builder.with_root_certificates(authorities).with_no_client_auth())
}

pub(crate) fn read_authorities(path: &Path) -> anyhow::Result<RootCertStore> {
    let mut store = RootCertStore::empty();
    for certificate in CertificateDer::pem_file_iter(path)? {
        store.add(certificate?)?;
    }
    ensure!(!store.is_empty(), "it holds no certificate");
    Ok(store)
}
