//! The client's side of one request.

use std::rc::Rc;

use futures_channel::mpsc::UnboundedSender;

use super::client::Client;
use super::task_queue::TaskQueue;
use crate::auth::Caller;

/// The queue of serialized messages for the client.
pub type Outbox = UnboundedSender<String>;

/// Who sent a request, and how to reach them before the response.
#[derive(Clone)]
pub struct Peer {
    pub client: Client,
    pub caller: Rc<Caller>,
    pub outbox: Outbox,
    pub tasks: TaskQueue,
}
