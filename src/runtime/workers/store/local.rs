//! The store as seen from inside one object: its own partition costs no request.

use std::rc::Rc;

use async_trait::async_trait;
use worker::Env;

use super::client::PartitionClient;
use super::remote::{self, Channel, RemoteStore};
use super::sqlite::SqliteStore;
use crate::ports::{Store, StoreError};

pub(crate) fn local_store(
    env: &Env,
    partition: &str,
    database: Rc<SqliteStore>,
) -> impl Store + use<> {
    RemoteStore(LocalChannel {
        partition: partition.into(),
        database,
        others: PartitionClient::new(env),
    })
}

struct LocalChannel {
    partition: String,
    database: Rc<SqliteStore>,
    others: PartitionClient,
}

#[async_trait(?Send)]
impl Channel for LocalChannel {
    async fn exchange(&self, partition: &str, message: Vec<u8>) -> Result<Vec<u8>, StoreError> {
        if partition == self.partition {
            return Ok(remote::answer(&*self.database, &message).await);
        }
        self.others.exchange(partition, message).await
    }

    async fn exchange_idempotent(
        &self,
        partition: &str,
        message: Vec<u8>,
    ) -> Result<Vec<u8>, StoreError> {
        if partition == self.partition {
            return self.exchange(partition, message).await;
        }
        self.others.exchange_idempotent(partition, message).await
    }
}
