//! Fills one component's imports with another's exports, as `wac plug` does. It is far quicker to build.

use std::{env, fs};

use anyhow::{Result, bail};
use wac_graph::types::Package;
use wac_graph::{CompositionGraph, EncodeOptions, PackageId};

fn main() -> Result<()> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let [socket, plug, output] = &arguments[..] else {
        bail!("usage: plug IMPORTER.wasm EXPORTER.wasm OUTPUT.wasm");
    };
    let mut graph = CompositionGraph::new();
    let socket = register(&mut graph, "socket", socket)?;
    let plug = register(&mut graph, "plug", plug)?;
    wac_graph::plug(&mut graph, vec![plug], socket)?;
    Ok(fs::write(output, graph.encode(EncodeOptions::default())?)?)
}

fn register(graph: &mut CompositionGraph, name: &str, path: &str) -> Result<PackageId> {
    let package = Package::from_file(name, None, path, graph.types_mut())?;
    Ok(graph.register_package(package)?)
}
