//! The Durable Object that holds one partition of the store.

use std::rc::Rc;

use worker::{DurableObject, Env, Request, Response, State, durable_object};

use super::background;
use super::store::client::WAKE_PATH;
use super::store::remote;
use super::store::sqlite::SqliteStore;

/// `wrangler.toml` names this class. Only the Worker can reach its objects.
#[durable_object(alarm)]
pub struct Partition {
    database: Rc<SqliteStore>,
    env: Env,
}

impl DurableObject for Partition {
    fn new(state: State, env: Env) -> Self {
        let database = Rc::new(SqliteStore::new(state.storage()));
        Self { database, env }
    }

    async fn fetch(&self, mut request: Request) -> worker::Result<Response> {
        if request.path() == WAKE_PATH {
            let woken = background::on_wake(&self.database, &request.text().await?).await;
            woken.map_err(|error| error.to_string())?;
            return Response::empty();
        }
        Response::from_bytes(remote::answer(&*self.database, &request.bytes().await?).await)
    }

    async fn alarm(&self) -> worker::Result<Response> {
        let stepped = background::on_alarm(&self.database, &self.env).await;
        // An alarm that fails is run again.
        stepped.map_err(|error| error.to_string())?;
        self.database.remove_expired().await?;
        Response::empty()
    }
}
