//! Copies of large replies that many calls need, such as the user with all their progress.
//!
//! Audiobookshelf is still asked every time, and a copy is used only if it says that nothing has
//! changed. A copy is therefore as fresh as a reply, and no failure of the store fails a call.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::time::Duration;

use serde_json::value::RawValue;

use super::client::{Client, parse_text};
use super::conditional::Fingerprinted;
use super::lenient::Lenient;
use super::route::Route;
use crate::error::Result;
use crate::ports::{Key, Ports};
use crate::strings::digest;

/// A smaller reply is quicker to send again than to store.
const MIN_BYTES: usize = 10_000;
/// This limits one copy, and also all the copies in an instance's memory.
const MAX_BYTES: usize = 8 * 1024 * 1024;
const LIFETIME: Duration = Duration::from_secs(7 * 24 * 60 * 60);

/// The fingerprint, a line break and the JSON. An empty copy saves asking the store for one.
type Copy = Rc<String>;

thread_local! {
    static MEMORY: RefCell<BTreeMap<Key, Copy>> = RefCell::default();
}

impl Client {
    /// Works like `read`, but moves no bytes while the reply stays the same. If the reply has a
    /// secret, `fields` must list the members that a copy may hold.
    pub(super) async fn read_revalidated<T: Lenient>(
        &self,
        mut route: Route,
        fields: Option<&[&str]>,
    ) -> Result<T> {
        let Some(owner) = &self.copies_owner else {
            return self.read(route).await;
        };
        let (server, kept) = (self.upstream().url.as_str(), fields.unwrap_or_default());
        let key = key(owner, &digest(&[server, &route.target, &kept.join(" ")]));
        let copy = self.load_copy(&key).await;
        route.copy_size = copy.len();
        let (known, json) = copy.split_once('\n').unzip();
        let Some(changed) = self.reply_if_changed(&mut route, known).await? else {
            return match json.and_then(parse_text) {
                Some(record) => Ok(record),
                // Another release may have kept what this one cannot read.
                None => self.read(route.unconditional()).await,
            };
        };
        let record = self.record_of(&route, &changed.record)?;
        let reply = Fingerprinted {
            record: changed.record.body.unwrap_or_default(),
            fingerprint: changed.fingerprint,
        };
        self.save_copy(key, copy_of(reply, fields).unwrap_or_default())
            .await;
        Ok(record)
    }

    async fn load_copy(&self, key: &Key) -> Copy {
        if let Some(copy) = MEMORY.with_borrow(|memory| memory.get(key).cloned()) {
            return copy;
        }
        let stored = self.ports().store.get_cached(key).await.ok().flatten();
        let copy = stored.and_then(|bytes| String::from_utf8(bytes).ok());
        remember(key.clone(), copy.unwrap_or_default())
    }

    async fn save_copy(&self, key: Key, copy: String) {
        let (copy, ports) = (remember(key.clone(), copy), self.ports());
        if !copy.is_empty() {
            let (bytes, expires) = (copy.as_bytes().into(), ports.clock.after(LIFETIME));
            let _ = ports.store.put_cached(&key, bytes, expires).await;
        }
    }
}

/// Erases the copies of a credential that has ended. What cannot be erased now expires.
pub async fn erase_copies(ports: &Ports, credential_id: &str) {
    let partition = key(credential_id, "any").partition;
    MEMORY.with_borrow_mut(|memory| memory.retain(|key, _| key.partition != partition));
    for key in ports.store.keys(&partition, "").await.unwrap_or_default() {
        let _ = ports.store.take(&key).await;
    }
}

fn key(credential_id: &str, name: &str) -> Key {
    Key::in_cache(&format!("replies-{}", digest(&[credential_id])), name)
}

fn copy_of(reply: Fingerprinted<Vec<u8>>, fields: Option<&[&str]>) -> Option<String> {
    let body = Some(reply.record).filter(|body| (MIN_BYTES..=MAX_BYTES).contains(&body.len()));
    let mut json = String::from_utf8(body?).ok()?;
    if let Some(fields) = fields {
        let mut members: BTreeMap<&str, &RawValue> = serde_json::from_str(&json).ok()?;
        members.retain(|name, _| fields.contains(name));
        json = serde_json::to_string(&members).ok()?;
    }
    Some([reply.fingerprint, json].join("\n"))
}

fn remember(key: Key, copy: String) -> Copy {
    let copy = Rc::new(copy);
    MEMORY.with_borrow_mut(|memory| {
        memory.remove(&key);
        let size = |(key, copy): (&Key, &Copy)| key.partition.len() + key.name.len() + copy.len();
        if memory.iter().map(size).sum::<usize>() + copy.len() > MAX_BYTES {
            memory.clear();
        }
        memory.insert(key, copy.clone());
    });
    copy
}

#[cfg(test)]
pub(super) fn forget_memory() {
    MEMORY.take();
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reply_of_10_kb_to_8_mb_is_copied_and_memory_holds_8_mb_of_copies() {
        let copy = |bytes: usize| {
            let (record, fingerprint) = (vec![b' '; bytes], "etag".into());
            copy_of(
                Fingerprinted {
                    record,
                    fingerprint,
                },
                None,
            )
        };
        let is_copied = [9999, 10_000, 8 << 20, (8 << 20) + 1].map(|bytes| copy(bytes).is_some());
        assert_eq!(is_copied, [false, true, true, false]);

        let held = |name| {
            remember(key("user", name), copy(3 << 20).unwrap());
            MEMORY.with_borrow(BTreeMap::len)
        };
        forget_memory();
        assert_eq!(["a", "a", "b", "c"].map(held), [1, 1, 2, 1]);
    }
}
