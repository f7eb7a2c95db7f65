//! A list that moves to a temporary file as it grows, so that a deal file's length costs no memory.

use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::{Arc, Mutex};

use serde::Serialize;
use serde::de::DeserializeOwned;
use smart_default::SmartDefault;
use spider_gym_io::lock;
use tempfile::SpooledTempFile;

const PAGE: usize = 256;
const BYTES_IN_MEMORY: usize = 1 << 20;

#[derive(Clone, Debug, SmartDefault)]
pub struct Spool<T> {
    #[default(Arc::new(SpooledTempFile::new(BYTES_IN_MEMORY).into()))]
    file: Arc<Mutex<SpooledTempFile>>,
    /// Where each full page starts in the file, and its length.
    pages: Vec<(u64, usize)>,
    pub last_page: Vec<T>,
}

impl<T: Clone + Serialize + DeserializeOwned> Spool<T> {
    /// With no room on disk, the last page just grows.
    pub fn push(&mut self, item: T) {
        if self.last_page.len() == PAGE && self.write_page().is_ok() {
            self.last_page.clear();
        }
        self.last_page.push(item);
    }

    fn write_page(&mut self) -> io::Result<()> {
        let bytes = serde_json::to_vec(&self.last_page)?;
        let mut file = lock(&self.file);
        let start = file.seek(SeekFrom::End(0))?;
        file.write_all(&bytes).map(|()| self.pages.push((start, bytes.len())))
    }

    pub fn iter(&self) -> impl Iterator<Item = T> + use<T> {
        let file = Arc::clone(&self.file);
        let read = move |(start, length)| -> io::Result<Vec<T>> {
            let mut file = lock(&file);
            let mut bytes = vec![0; length];
            file.seek(SeekFrom::Start(start)).and_then(|_| file.read_exact(&mut bytes))?;
            Ok(serde_json::from_slice(&bytes)?)
        };
        let pages = self.pages.clone().into_iter().map(read);
        pages
            .flat_map(|page| page.expect("nothing else can reach the file"))
            .chain(self.last_page.clone())
    }
}
