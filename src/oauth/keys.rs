//! The authorization server's cryptography. Every key is derived from `AUTH_SECRET` and `BASE_URL`
//! together, so nothing signed or encrypted at another URL or under another secret is accepted.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD as BASE64, Engine};
use chacha20poly1305::XChaCha20Poly1305;
use chacha20poly1305::aead::{Aead, KeyInit, Payload};
use hmac::{Hmac, Mac};
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;

use crate::config::SignIn;
use crate::ports::Random;
use crate::strings::digest;

const NONCE_BYTES: usize = 24;

#[derive(Clone)]
pub(super) struct Keys([u8; 32]);

impl Keys {
    pub(super) fn new(settings: &SignIn) -> Self {
        Self(hmac(
            settings.secret.expose().as_bytes(),
            "root",
            &settings.base_url,
        ))
    }

    /// Returns a MAC of `text` that differs for each `purpose`.
    pub(super) fn tag(&self, purpose: &str, text: &str) -> String {
        BASE64.encode(hmac(&self.0, purpose, text))
    }

    pub(super) fn has_tag(&self, purpose: &str, text: &str, tag: &str) -> bool {
        self.tag(purpose, text)
            .as_bytes()
            .ct_eq(tag.as_bytes())
            .into()
    }

    /// Returns `purpose.part.….tag`. No part may contain a dot.
    pub(super) fn sign(&self, purpose: &str, parts: &[&str]) -> String {
        let text = parts.join(".");
        format!("{purpose}.{text}.{}", self.tag(purpose, &text))
    }

    pub(super) fn verify<'a, const N: usize>(
        &self,
        purpose: &str,
        signed: &'a str,
    ) -> Option<[&'a str; N]> {
        let (text, tag) = signed
            .strip_prefix(purpose)?
            .strip_prefix('.')?
            .rsplit_once('.')?;
        let parts = self
            .has_tag(purpose, text, tag)
            .then(|| Vec::from_iter(text.split('.')))?;
        parts.try_into().ok()
    }

    /// Encrypts `plain`. The result decrypts only with the same `associated_data`, so it cannot be
    /// moved to another record.
    pub(super) fn seal(
        &self,
        random: &dyn Random,
        associated_data: &str,
        plain: &[u8],
    ) -> Option<String> {
        let mut nonce = [0; NONCE_BYTES];
        random.fill(&mut nonce);
        let payload = Payload {
            msg: plain,
            aad: associated_data.as_bytes(),
        };
        let sealed = self.cipher().encrypt(&nonce.into(), payload).ok()?;
        Some(BASE64.encode([&nonce[..], &sealed].concat()))
    }

    pub(super) fn unseal(&self, associated_data: &str, sealed: &str) -> Option<Vec<u8>> {
        let bytes = BASE64.decode(sealed).ok()?;
        let (nonce, msg) = bytes.split_first_chunk::<NONCE_BYTES>()?;
        let payload = Payload {
            msg,
            aad: associated_data.as_bytes(),
        };
        self.cipher().decrypt(&(*nonce).into(), payload).ok()
    }

    fn cipher(&self) -> XChaCha20Poly1305 {
        XChaCha20Poly1305::new(&hmac(&self.0, "seal", "").into())
    }
}

/// Returns the hash that is stored in place of a token, code or client secret.
pub(super) fn hash(secret: &str) -> String {
    digest(&["secret", secret])
}

/// Returns the PKCE S256 challenge for a verifier.
pub(super) fn challenge_of(verifier: &str) -> String {
    BASE64.encode(Sha256::digest(verifier))
}

pub(super) fn is_challenge(text: &str) -> bool {
    BASE64.decode(text).is_ok_and(|bytes| bytes.len() == 32)
}

fn hmac(key: &[u8], purpose: &str, text: &str) -> [u8; 32] {
    let mac = Hmac::<Sha256>::new_from_slice(key).expect("HMAC takes a key of any length");
    let mac = mac
        .chain_update(purpose)
        .chain_update([0])
        .chain_update(text);
    mac.finalize().into_bytes().into()
}
