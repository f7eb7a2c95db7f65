//! The weights file of the net that `neural` plays with.

#[cfg(not(target_family = "wasm"))]
pub fn file() -> &'static [u8] {
    include_bytes!("../../../weights/neural.safetensors")
}

/// In a browser it is fetched after the program, so that a game can start without it. It must be put
/// here before the net is used.
#[cfg(target_family = "wasm")]
pub static FETCHED_NET: std::sync::OnceLock<Vec<u8>> = std::sync::OnceLock::new();

#[cfg(target_family = "wasm")]
pub fn file() -> &'static [u8] {
    FETCHED_NET.get().map_or(&[], Vec::as_slice)
}
