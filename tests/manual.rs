//! The manual's `spider` commands, run on a few deals, and its links.
//!
//! Its Rust examples are doctests, and `train`'s tests and Python's run the rest.
#![cfg(unix)]

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// Stands in for `spider` and `cargo`, and cuts the work down.
const SHELL: &str = r#"
spider() {
  local args=()
  while [ $# -gt 0 ]; do
    case $1 in
      --deals) [[ $2 == *[a-z]:* && $2 != pysol:* ]] && args+=(--deals "$2") || args+=(--deals "${2%%[-,]*}-$(n=${2%%[-,]*}; echo $((${n#pysol:} + 2)))"); shift ;;
      --rounds) shift ;;
      --luck) ;;
      v1:quick) args+=(v1) ;;
      search) args+=(search:effort=0.01) ;;
      *) args+=("$1") ;;
    esac
    shift
  done
  case ${args[0]} in
    eval) [[ " ${args[*]}" =~ " --"(deals|benchmark) ]] || args+=(--deals 1-3) ;;
    tune) args+=(--rounds 1 --games 2) ;;
    autopsy) args+=(--game 1 --samples 20 --seconds 0.01) ;;
    review) args+=(--agent neural:effort=0.01) ;;
    report) [[ " ${args[*]}" != *" --review"* ]] || args+=(--judge neural:effort=0.01) ;;
    serve) args+=(--help) ;;
  esac
  echo >> "$HOME/count"
  "$SPIDER" "${args[@]}"
}
pip() { :; }
train() { :; }
cargo() {
  case $1 in spider) shift; spider "$@" ;; eval) spider "$@" ;; esac
}
"#;

fn pages() -> Vec<PathBuf> {
    let docs = fs::read_dir(Path::new(ROOT).join("docs")).unwrap().map(|file| file.unwrap().path());
    docs.filter(|path| path.is_file())
        .chain(["README.md", "CHANGELOG.md"].map(|name| Path::new(ROOT).join(name)))
        .collect()
}

#[test]
fn the_commands_on_each_page_work_with_python() {
    let mut count = 0;
    for page in pages().iter().filter(|page| !page.ends_with("results.md")) {
        let text = fs::read_to_string(page).unwrap();
        let blocks = text.split("```sh\n").skip(1).filter_map(|rest| rest.split("```").next());
        let blocks =
            blocks.filter(|block| block.contains("spider ") || block.contains("cargo eval"));
        let folder = tempfile::tempdir().unwrap();
        stand_in_for_a_checkout(folder.path());
        let output = Command::new("bash")
            .args(["-ec", &blocks.fold(SHELL.to_owned(), |script, block| script + block)])
            .current_dir(folder.path())
            .envs([("HOME", folder.path()), ("XDG_DATA_HOME", folder.path())])
            .env("SPIDER", env!("CARGO_BIN_EXE_spider"))
            .stdin(Stdio::null())
            .output()
            .unwrap();
        let errors = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success(), "{}: {errors}", page.display());
        count += fs::read(folder.path().join("count")).unwrap_or_default().len();
    }
    assert!(count > 20, "only {count} commands were found");
}

/// With three runs that have been trained.
fn stand_in_for_a_checkout(folder: &Path) {
    for name in ["examples", "tests"] {
        std::os::unix::fs::symlink(Path::new(ROOT).join(name), folder.join(name)).unwrap();
    }
    for (number, sample) in [(1, "td"), (2, "td-2"), (3, "td-replay")] {
        let run = folder.join(format!("runs/2suit-{number}"));
        fs::create_dir_all(&run).unwrap();
        let net = format!("{ROOT}/tests/samples/{sample}/weights.safetensors");
        fs::copy(net, run.join("weights.safetensors")).unwrap();
    }
}

#[test]
fn each_link_leads_somewhere() {
    let anchor = |heading: &str| -> String {
        let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        words.chars().filter(|&c| c.is_alphanumeric() || c == '-').collect()
    };
    for page in pages() {
        let text = fs::read_to_string(&page).unwrap();
        let links = text.split("](").skip(1).filter_map(|rest| rest.split(')').next());
        for link in links.filter(|link| !link.starts_with("http")) {
            let (file, wanted) = link.split_once('#').unwrap_or((link, ""));
            let target =
                if file.is_empty() { page.clone() } else { page.parent().unwrap().join(file) };
            let has_heading = |text: String| {
                text.lines().any(|line| line.starts_with('#') && anchor(line) == wanted)
            };
            let is_found = target.exists()
                && (wanted.is_empty() || fs::read_to_string(&target).is_ok_and(has_heading));
            assert!(is_found, "{}: {link}", page.display());
        }
    }
}
