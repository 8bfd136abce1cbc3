//! The store as seen from inside one object: its own partition costs no request.

use std::rc::Rc;

use async_trait::async_trait;
use worker::Env;

use super::remote::{self, Channel, RemoteStore};
use super::{Partitions, Rows};
use crate::ports::{Store, StoreError};

pub fn near(env: Env, partition: &str, rows: Rc<Rows>) -> impl Store + use<> {
    RemoteStore(Near {
        partition: partition.into(),
        rows,
        others: Partitions(env),
    })
}

struct Near {
    partition: String,
    rows: Rc<Rows>,
    others: Partitions,
}

#[async_trait(?Send)]
impl Channel for Near {
    async fn exchange(&self, partition: &str, message: Vec<u8>) -> Result<Vec<u8>, StoreError> {
        if partition == self.partition {
            return Ok(remote::answer(&*self.rows, &message).await);
        }
        self.others.exchange(partition, message).await
    }

    async fn inquire(&self, partition: &str, message: Vec<u8>) -> Result<Vec<u8>, StoreError> {
        if partition == self.partition {
            return self.exchange(partition, message).await;
        }
        self.others.inquire(partition, message).await
    }
}
