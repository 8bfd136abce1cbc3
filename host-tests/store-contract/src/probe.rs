//! Under `wasmtime serve`, applies each request's message to the directory store in `/state`.

use std::io::{Read, Write};

use futures_executor::block_on;
use wasi::http::types::{
    Fields, IncomingRequest, OutgoingBody, OutgoingResponse, ResponseOutparam,
};

use crate::{remote, store_in};

struct Probe;

wasi::http::proxy::export!(Probe);

impl wasi::exports::http::incoming_handler::Guest for Probe {
    fn handle(request: IncomingRequest, out: ResponseOutparam) {
        let mut message = Vec::new();
        let body = request.consume().unwrap();
        body.stream().unwrap().read_to_end(&mut message).unwrap();

        let reply = block_on(remote::answer(&store_in("/state".as_ref()), &message));

        let response = OutgoingResponse::new(Fields::new());
        let body = response.body().unwrap();
        ResponseOutparam::set(out, Ok(response));
        body.write().unwrap().write_all(&reply).unwrap();
        OutgoingBody::finish(body, None).unwrap();
    }
}
