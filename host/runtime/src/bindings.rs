//! The bindings for the component's own WIT world.

wasmtime::component::bindgen!({ path: "../../wit", world: "server", exports: { default: async } });
