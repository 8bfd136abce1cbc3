//! One partition's values, in its Durable Object's SQLite database.
//!
//! Each operation is one statement, so it is atomic. The runtime holds back the object's reply
//! until the write is durable.

use std::cell::Cell;

use async_trait::async_trait;
use jiff::Timestamp;
use wasm_bindgen::JsValue;
use worker::js_sys::{Date, Uint8Array};
use worker::{ScheduledTime, SqlStorage, SqlStorageValue as Value, Storage};

use crate::ports::{Clock, Entry, Key, Store, StoreError};
use crate::runtime::workers::system::System;

// The value comes last, so that reading the other columns does not page it in.
const CREATE: &str = "CREATE TABLE IF NOT EXISTS entries (
    name TEXT PRIMARY KEY, expires_ms INTEGER, revision TEXT NOT NULL, value BLOB NOT NULL)";
const FIND_TABLE: &str = "SELECT 1 FROM sqlite_master WHERE name = 'entries'";
/// Every statement has the present time as `?1`.
const IS_LIVE: &str = "(expires_ms IS NULL OR expires_ms > ?1)";
const NEW_REVISION: &str = "lower(hex(randomblob(16)))";
const LONGEST_ALARM_MS: i64 = 365 * 24 * 60 * 60 * 1000;

pub(crate) struct SqliteStore {
    storage: Storage,
    sql: SqlStorage,
    /// True once the table is known to exist. Only this object can delete it.
    has_table: Cell<bool>,
}

impl SqliteStore {
    pub(crate) fn new(storage: Storage) -> Self {
        Self {
            sql: storage.sql(),
            storage,
            has_table: Cell::new(false),
        }
    }

    pub(crate) async fn remove_expired(&self) -> worker::Result<()> {
        self.query(&format!("DELETE FROM entries WHERE NOT {IS_LIVE}"), [])?;
        let left = format!("SELECT count(*), min(expires_ms) FROM entries WHERE {IS_LIVE}");
        match self.query(&left, [])?.concat()[..] {
            // An object with no storage ceases to exist, and costs nothing.
            [Value::Integer(0), _] => {
                self.has_table.set(false);
                self.storage.delete_all().await
            }
            [_, Value::Integer(next)] => self.set_alarm_by(next).await,
            _ => Ok(()),
        }
    }

    pub(crate) async fn set_alarm_by(&self, time_ms: i64) -> worker::Result<()> {
        if self
            .storage
            .get_alarm()
            .await?
            .is_none_or(|set| set > time_ms)
        {
            // The runtime refuses dates far from now. An alarm that comes early sets the next.
            let now_ms = System.now().as_millisecond();
            let time_ms = time_ms.clamp(now_ms, now_ms + LONGEST_ALARM_MS);
            let time = ScheduledTime::new(Date::new(&(time_ms as f64).into()));
            self.storage.set_alarm(time).await?;
        }
        Ok(())
    }

    /// Until the first insert there is no table, so that reading creates no storage.
    fn query<const N: usize>(
        &self,
        statement: &str,
        parameters: [JsValue; N],
    ) -> worker::Result<Vec<Vec<Value>>> {
        if !self.has_table.get() {
            if self.sql.exec(FIND_TABLE, None)?.raw().count() == 0 {
                return Ok(Vec::new());
            }
            self.has_table.set(true);
        }
        let mut bindings = vec![milliseconds(Some(System.now()))];
        bindings.extend(parameters);
        self.sql.exec_raw(statement, bindings)?.raw().collect()
    }

    /// Finishes a write that returned the row's new revision, or no row.
    async fn written(
        &self,
        rows: Vec<Vec<Value>>,
        expires: Option<Timestamp>,
    ) -> Result<Option<String>, StoreError> {
        let revision = rows.into_iter().flatten().find_map(text);
        if let (Some(_), Some(expires)) = (&revision, expires) {
            self.set_alarm_by(expires.as_millisecond()).await?;
        }
        Ok(revision)
    }
}

#[async_trait(?Send)]
impl Store for SqliteStore {
    async fn get(&self, key: &Key) -> Result<Option<Entry>, StoreError> {
        let select = format!("SELECT revision, value FROM entries WHERE name = ?2 AND {IS_LIVE}");
        let mut columns = self.query(&select, [name(key)])?.into_iter().flatten();
        let (revision, value) = (columns.next().and_then(text), columns.next().and_then(blob));
        Ok(revision
            .zip(value)
            .map(|(revision, value)| Entry { value, revision }))
    }

    async fn insert(
        &self,
        key: &Key,
        value: &[u8],
        expires: Option<Timestamp>,
    ) -> Result<Option<String>, StoreError> {
        self.sql.exec(CREATE, None)?;
        let insert = format!(
            "INSERT INTO entries VALUES (?2, ?3, {NEW_REVISION}, ?4) ON CONFLICT DO UPDATE
             SET expires_ms = ?3, revision = excluded.revision, value = ?4
             WHERE NOT {IS_LIVE} RETURNING revision"
        );
        let parameters = [
            name(key),
            milliseconds(expires),
            Uint8Array::from(value).into(),
        ];
        self.written(self.query(&insert, parameters)?, expires)
            .await
    }

    async fn replace(
        &self,
        key: &Key,
        revision: &str,
        value: &[u8],
        expires: Option<Timestamp>,
    ) -> Result<Option<String>, StoreError> {
        let update = format!(
            "UPDATE entries SET expires_ms = ?3, revision = {NEW_REVISION}, value = ?4
             WHERE name = ?2 AND revision = ?5 AND {IS_LIVE} RETURNING revision"
        );
        let parameters = [
            name(key),
            milliseconds(expires),
            Uint8Array::from(value).into(),
            revision.into(),
        ];
        self.written(self.query(&update, parameters)?, expires)
            .await
    }

    async fn take(&self, key: &Key) -> Result<Option<Vec<u8>>, StoreError> {
        let delete = format!("DELETE FROM entries WHERE name = ?2 AND {IS_LIVE} RETURNING value");
        let rows = self.query(&delete, [name(key)])?;
        let any_left = format!("SELECT 1 FROM entries WHERE {IS_LIVE} LIMIT 1");
        // An empty database is billed too, and values without an expiry have set no alarm.
        if !rows.is_empty() && self.query(&any_left, [])?.is_empty() {
            self.set_alarm_by(0).await?;
        }
        Ok(rows.into_iter().flatten().find_map(blob))
    }

    async fn list(
        &self,
        _: &str,
        prefix: &str,
        after: &str,
        limit: usize,
    ) -> Result<Vec<String>, StoreError> {
        // `~` sorts after every character that a name can hold. LIKE would read `_` as a wildcard.
        let select = format!(
            "SELECT name FROM entries WHERE name >= ?2 AND name < ?2 || '~' AND name > ?3
             AND {IS_LIVE} ORDER BY name LIMIT ?4"
        );
        let rows = self.query(
            &select,
            [prefix.into(), after.into(), (limit as f64).into()],
        )?;
        Ok(rows.into_iter().flatten().filter_map(text).collect())
    }
}

fn name(key: &Key) -> JsValue {
    key.name.as_str().into()
}

fn milliseconds(time: Option<Timestamp>) -> JsValue {
    Value::from(time.map(Timestamp::as_millisecond)).into()
}

fn text(column: Value) -> Option<String> {
    match column {
        Value::String(text) => Some(text),
        _ => None,
    }
}

fn blob(column: Value) -> Option<Vec<u8>> {
    match column {
        Value::Blob(bytes) => Some(bytes),
        _ => None,
    }
}
