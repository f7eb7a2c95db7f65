//! The page's routes as WebAssembly. `site/worker.js` is its host.
//!
//! The host passes bytes by asking for [`room`], filling it, and calling a function that takes it.
#![cfg(target_family = "wasm")]

mod store;

use std::sync::{LazyLock, Mutex};

use serde_json::json;
use spider_gym_agents::Registry;
use spider_gym_agents::value::net::FETCHED_NETS;
use spider_gym_eval::Record;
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
    Routes::new(controller.expect("the bot is built in"))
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

/// Takes the weights files for one, two and four suits.
#[unsafe(no_mangle)]
pub extern "C" fn take_nets() {
    FETCHED_NETS.iter().zip(arguments::<3>()).for_each(|(place, file)| _ = place.set(file));
}

/// Takes a game that the browser has stored. One that can't be read stays there, for a later version.
#[unsafe(no_mangle)]
pub extern "C" fn take_game() {
    let [json] = arguments();
    if let Ok(Ok(record)) = serde_json::from_slice(&json).map(Record::from_json) {
        store::put(record);
    }
}

/// Takes a path and a body. It replies with the `answer` or a `status` and a `text`, and with the
/// games that are to be `saved`.
#[unsafe(no_mangle)]
pub extern "C" fn handle() {
    let [path, body] = arguments();
    let mut answer = match ROUTES.handle(&String::from_utf8_lossy(&path), body) {
        Ok(answer) => json!({ "answer": answer }),
        Err(Failure(status, text)) => json!({ "status": status, "text": text }),
    };
    answer["saved"] = std::mem::take(&mut *lock(&store::CHANGES)).into();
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
