//! The page's routes as WebAssembly. `site/worker.js` is its host.
//!
//! The host passes bytes by asking for [`room`], filling it, and calling a function that takes it.
#![cfg(target_family = "wasm")]

mod store;

use std::sync::{LazyLock, Mutex};

use serde_json::json;
use spider_gym_agents::Registry;
use spider_gym_agents::value::net::FETCHED_NET;
use spider_gym_io::lock;
use spider_gym_play::{Controller, Failure, Routes};
use store::BrowserStore;

#[link(wasm_import_module = "host")]
unsafe extern "C" {
    safe fn milliseconds() -> f64;
    fn randomise(bytes: *mut u8, length: usize);
    fn reply(json: *const u8, length: usize);
}

/// What the host has passed since the last call.
static ARGUMENTS: Mutex<Vec<Vec<u8>>> = Mutex::new(Vec::new());

static ROUTES: LazyLock<Routes> = LazyLock::new(|| {
    let registry = Registry::standard().without("exec");
    let controller = Controller::new(&registry, &["neural".into()], "person", 0, BrowserStore);
    let mut controller = controller.expect("the bot is built in");
    controller.are_bots_ready = || FETCHED_NET.get().is_some();
    Routes::new(controller)
});

fn arguments<const N: usize>() -> [Vec<u8>; N] {
    std::mem::take(&mut *lock(&ARGUMENTS)).try_into().expect("the host passes so many")
}

/// Room for the next argument.
#[unsafe(no_mangle)]
pub extern "C" fn room(length: usize) -> *mut u8 {
    let mut bytes = vec![0; length];
    let start = bytes.as_mut_ptr();
    lock(&ARGUMENTS).push(bytes);
    start
}

/// Takes the weights file of the shipped net.
#[unsafe(no_mangle)]
pub extern "C" fn take_net() {
    let [file] = arguments();
    _ = FETCHED_NET.set(file);
}

/// Takes all that the browser has stored, as an id and a text for each, in place of what it had.
#[unsafe(no_mangle)]
pub extern "C" fn take_stored() {
    let mut texts = std::mem::take(&mut *lock(&ARGUMENTS)).into_iter().flat_map(String::from_utf8);
    *lock(&store::STORED) = std::iter::from_fn(|| texts.next().zip(texts.next())).collect();
}

/// Takes a path and a body. It replies with the `answer` or a `status` and a `text`, and with the
/// `changes` that are to be stored.
#[unsafe(no_mangle)]
pub extern "C" fn handle() {
    let [path, body] = arguments();
    let mut answer = match ROUTES.handle(&String::from_utf8_lossy(&path), body) {
        Ok(answer) => json!({ "answer": answer }),
        Err(Failure(status, text)) => json!({ "status": status, "text": text }),
    };
    answer["changes"] = std::mem::take(&mut *lock(&store::CHANGES)).into();
    let answer = answer.to_string();
    // SAFETY: The host only copies these bytes.
    unsafe { reply(answer.as_ptr(), answer.len()) };
}

/// `getrandom` calls this by name, for `length` bytes that may be written.
#[unsafe(no_mangle)]
unsafe extern "Rust" fn __getrandom_v03_custom(
    bytes: *mut u8,
    length: usize,
) -> Result<(), getrandom::Error> {
    // SAFETY: The host writes just those.
    unsafe { randomise(bytes, length) };
    Ok(())
}
