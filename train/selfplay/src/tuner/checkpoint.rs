//! All that a tuner needs to go on: a line of JSON, and then that line's SHA-256.

use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest, Sha256};
use spider_gym_io::{from_json, later_format};

use super::Tuner;
use super::regression::Regression;

const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Checkpoint {
    format: u32,
    terms: Value,
    played: u32,
    rng: String,
    weights: Vec<f64>,
    leaf: Regression,
}

impl Tuner {
    /// The contents of its checkpoint. `terms` is an object with all that sways the run.
    pub fn save(&self, terms: &Value) -> serde_json::Result<String> {
        // The regression's evidence takes megabytes, and is of no use after the last round.
        let leaf =
            if self.played < self.rounds { self.leaf.clone() } else { self.leaf.weights_alone() };
        let line = serde_json::to_string(&Checkpoint {
            format: FORMAT,
            terms: terms.clone(),
            played: self.played,
            // As text, since it has a number of 128 bits.
            rng: serde_json::to_string(&self.rng)?,
            weights: self.weights.clone(),
            leaf,
        })?;
        Ok(format!("{line}\n{:x}\n", Sha256::digest(&line)))
    }

    /// Goes on from a checkpoint that was saved on the same terms.
    pub fn restore(&mut self, checkpoint: &str, terms: &Value) -> Result<(), String> {
        let line = match checkpoint.lines().collect::<Vec<_>>()[..] {
            [line, hash] if format!("{:x}", Sha256::digest(line)) == hash => line,
            _ => return Err("it is damaged, or no checkpoint: it fails its checksum".to_owned()),
        };
        let json: Value = serde_json::from_str(line).map_err(|cause| cause.to_string())?;
        if json["format"] != FORMAT {
            return Err(later_format("it", &json["format"], FORMAT));
        }
        let saved: Checkpoint = from_json(json)?;
        let mut asked = terms.as_object().into_iter().flatten();
        if let Some((flag, _)) = asked.find(|(flag, value)| saved.terms[flag] != **value) {
            return Err(format!("that run had another `{flag}`, and a resumed one must keep it"));
        }
        self.rng =
            serde_json::from_str::<ChaCha8Rng>(&saved.rng).map_err(|cause| cause.to_string())?;
        (self.played, self.weights, self.leaf) = (saved.played, saved.weights, saved.leaf);
        Ok(())
    }
}
