//! Moves the records that releases up to 0.2.1 keyed by Audiobookshelf's address and the user's id
//! to the record that is keyed by the user's id alone. Documents and audio stay where they are.
//!
//! A move is three writes, and the next reader repeats them after a crash:
//! 1. The old record gets `moved_to`, after which nothing changes it.
//! 2. The new record takes its contents, and notes that it has.
//! 3. The old record is emptied. It keeps `moved_to`, because old jobs name it as their owner.

use url::Url;

use super::user_documents::{UserDocuments, key};
use crate::config::{Config, is_loopback};
use crate::error::{Error, Result};
use crate::ports::Ports;
use crate::strings::digest;

const LOOPBACK_HOSTS: [&str; 3] = ["localhost", "127.0.0.1", "[::1]"];
/// Audiobookshelf answers both with and without this path.
const OPTIONAL_PREFIX: &str = "/audiobookshelf";

/// Returns the values that `AUDIOBOOKSHELF_URL` may have had under 0.2.1. The store cannot list
/// them.
pub fn legacy_addresses(config: &Config) -> Vec<Url> {
    let upstream = config.upstream.iter();
    let known = upstream
        .flat_map(|upstream| [&upstream.url, &upstream.public_url])
        .chain(&config.narration.previous_url);
    let spellings = known
        .cloned()
        .flat_map(with_each_host)
        .flat_map(with_each_scheme)
        .flat_map(with_and_without_prefix);
    let mut addresses = Vec::new();
    for address in spellings {
        if !addresses.contains(&address) {
            addresses.push(address);
        }
    }
    addresses
}

fn with_each_host(url: Url) -> Vec<Url> {
    let hosts = LOOPBACK_HOSTS.iter().filter(|_| is_loopback(&url));
    let respelled = hosts.filter_map(|host| {
        let mut url = url.clone();
        url.set_host(Some(host)).ok().map(|()| url)
    });
    [url.clone()].into_iter().chain(respelled).collect()
}

fn with_each_scheme(url: Url) -> [Url; 2] {
    let mut other = url.clone();
    // A change between these two schemes cannot fail.
    let _ = other.set_scheme(if url.scheme() == "http" {
        "https"
    } else {
        "http"
    });
    [url, other]
}

fn with_and_without_prefix(url: Url) -> [Url; 2] {
    let (mut other, path) = (url.clone(), url.path().trim_end_matches('/'));
    match path.strip_suffix(OPTIONAL_PREFIX) {
        Some(bare) => other.set_path(bare),
        None => other.set_path(&format!("{path}{OPTIONAL_PREFIX}")),
    }
    [url, other]
}

pub(super) fn legacy_owners(config: &Config, user_id: &str) -> Vec<String> {
    let owner = |address: &Url| digest(&[address.as_str(), user_id]);
    legacy_addresses(config).iter().map(owner).collect()
}

/// Returns the record of a legacy owner, if it has anything left to move.
pub(super) async fn unmoved_record(ports: &Ports, owner: &str) -> Result<Option<UserDocuments>> {
    let stored = ports.store.get_record::<UserDocuments>(&key(owner)).await?;
    let record = stored.map(|stored| stored.record);
    Ok(record.filter(|record| !record.is_empty()))
}

pub(super) async fn move_record(ports: &Ports, from: &str, to: &str) -> Result<()> {
    if unmoved_record(ports, from).await?.is_none() {
        return Ok(());
    }
    let freeze = |record: &mut Option<UserDocuments>| {
        let record = record.get_or_insert_default();
        record.moved_to = Some(to.into());
        Ok::<_, Error>(record.clone())
    };
    let old = ports.store.change_record(&key(from), freeze).await?;
    let import = |record: &mut Option<UserDocuments>| {
        record.get_or_insert_default().import(from, &old);
        Ok::<_, Error>(())
    };
    ports.store.change_record(&key(to), import).await?;
    let empty = |record: &mut Option<UserDocuments>| {
        record.insert(UserDocuments::default()).moved_to = Some(to.into());
        Ok(())
    };
    ports.store.change_record(&key(from), empty).await
}
