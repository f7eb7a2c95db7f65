//! Builds the page as static files, with the routes in WebAssembly.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io;
use std::num::NonZeroU64;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use zopfli::{Format, Options};

use crate::fetch::{PYTHON, root, run};

const TARGET: &str = "wasm32-unknown-unknown";

pub fn build(folder: Option<OsString>) -> Result<(), String> {
    let library =
        Command::new("rustc").args(["--print", "target-libdir", "--target", TARGET]).output();
    if !library
        .is_ok_and(|printed| Path::new(String::from_utf8_lossy(&printed.stdout).trim()).exists())
    {
        let advice =
            format!("can't add {TARGET} with rustup. conda-forge has it, as rust-std-{TARGET}");
        run(Command::new("rustup").args(["target", "add", TARGET]), &advice)?;
    }
    let mut cargo = crate::cargo();
    cargo.current_dir(root()).args([
        "build",
        "--profile",
        "site",
        "--package",
        "spider-gym-web",
        "--target",
        TARGET,
    ]);
    run(&mut cargo, "can't build the WebAssembly")?;

    let folder = folder.map_or_else(|| root().join("site"), PathBuf::from);
    write(&folder).map_err(|cause| format!("can't write {}: {cause}", folder.display()))?;
    println!(
        "The site is in {0}. To try it: {PYTHON} -m http.server --bind 127.0.0.1 --directory {0}",
        folder.display()
    );
    Ok(())
}

fn write(folder: &Path) -> io::Result<()> {
    let mut files = BTreeMap::new();
    // The second has its own `backend.js`.
    for source in ["play/page", "play/web/site"] {
        for entry in fs::read_dir(root().join(source))? {
            let entry = entry?;
            files.insert(entry.file_name().to_string_lossy().into_owned(), fs::read(entry.path())?);
        }
    }
    // Packed here, since not every host would. Some hosts unpack what ends in `.gz`.
    let built = root().join(env::var_os("CARGO_TARGET_DIR").unwrap_or_else(|| "target".into()));
    files.insert(
        "spider.packed".into(),
        packed(&built.join(TARGET).join("site/spider_gym_web.wasm"))?,
    );
    files.insert("net.packed".into(), packed(&root().join("agents/weights/neural.safetensors"))?);

    // A browser replaces its offline copy when this script changes.
    let version = BuildHasherDefault::<DefaultHasher>::default().hash_one(&files);
    let script = files.remove("offline.js").unwrap_or_default();
    let head = format!(
        "const VERSION = \"{version:x}\";\nconst FILES = {:?};\n",
        files.keys().collect::<Vec<_>>()
    );
    files.insert("offline.js".into(), [head.into_bytes(), script].concat());
    fs::create_dir_all(folder)?;
    files.iter().try_for_each(|(name, contents)| fs::write(folder.join(name), contents))
}

/// Zopfli's gzip is a few percent smaller than the usual one.
fn packed(path: &Path) -> io::Result<Vec<u8>> {
    let options = Options { iteration_count: NonZeroU64::MIN, ..Options::default() };
    let mut packed = Vec::new();
    zopfli::compress(options, Format::Gzip, &fs::read(path)?[..], &mut packed).map(|()| packed)
}
