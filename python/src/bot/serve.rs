//! A bot that plays for a command's `python:` agent.

use std::io::{self, BufReader, Read, Write};

use pyo3::prelude::*;
use spider_gym_agents::{Identity, serve_python_player};

use super::Bot;
use crate::data::{Data, Threads};

/// An unbuffered Python file. The player has the process's own input and output.
struct File(Py<PyAny>);

impl Read for &File {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let bytes: Vec<u8> =
            Python::attach(|py| self.0.call_method1(py, "read", (out.len(),))?.extract(py))?;
        (&bytes[..]).read(out)
    }
}

impl Write for &File {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        Ok(Python::attach(|py| self.0.call_method1(py, "write", (bytes,))?.extract::<usize>(py))?)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// It returns when the questions end, and raises whatever the player does.
#[pyfunction]
pub fn serve_player(
    py: Python<'_>,
    bot: &Bot,
    identity: Data<Identity>,
    questions: Py<PyAny>,
    answers: Py<PyAny>,
) -> PyResult<()> {
    let (questions, answers) = (File(questions), File(answers));
    let serve =
        |()| Ok(serve_python_player(&bot.bot, &identity.0, BufReader::new(&questions), &answers)?);
    bot.map(py, [()], Threads(1), serve).map(drop)
}
