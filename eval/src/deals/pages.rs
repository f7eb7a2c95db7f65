//! A list that keeps all but its end in a temporary file, so that its length costs no memory.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::{Arc, Mutex, PoisonError};

use serde::Serialize;
use serde::de::DeserializeOwned;

const PAGE: usize = 256;

#[derive(Clone, Debug)]
pub struct Pages<T> {
    full: Vec<Arc<Page<T>>>,
    last: Vec<T>,
    file: Option<Arc<Mutex<File>>>,
}

#[derive(Debug)]
enum Page<T> {
    Written {
        file: Arc<Mutex<File>>,
        start: u64,
        length: usize,
    },
    /// There was no room for it on disk.
    Held(Vec<T>),
}

impl<T> Default for Pages<T> {
    fn default() -> Self {
        Self { full: Vec::new(), last: Vec::new(), file: None }
    }
}

impl<T: Clone + Serialize + DeserializeOwned> Pages<T> {
    pub fn push(&mut self, item: T) {
        if self.last.len() == PAGE {
            let items = std::mem::take(&mut self.last);
            let page = self.write(&items).unwrap_or(Page::Held(items));
            self.full.push(Arc::new(page));
        }
        self.last.push(item);
    }

    pub fn last_mut(&mut self) -> Option<&mut T> {
        self.last.last_mut()
    }

    pub fn iter(&self) -> impl Iterator<Item = T> + use<T> {
        let read = |page: Arc<Page<T>>| page.read().expect("nothing else can reach the file");
        self.full.clone().into_iter().flat_map(read).chain(self.last.clone())
    }

    fn write(&mut self, items: &[T]) -> io::Result<Page<T>> {
        let file = match &self.file {
            Some(file) => file,
            None => self.file.insert(Arc::new(Mutex::new(tempfile::tempfile()?))),
        };
        let bytes = serde_json::to_vec(items)?;
        let mut open = file.lock().unwrap_or_else(PoisonError::into_inner);
        let start = open.seek(SeekFrom::End(0))?;
        open.write_all(&bytes)?;
        Ok(Page::Written { file: Arc::clone(file), start, length: bytes.len() })
    }
}

impl<T: Clone + DeserializeOwned> Page<T> {
    fn read(&self) -> io::Result<Vec<T>> {
        match self {
            Self::Held(items) => Ok(items.clone()),
            Self::Written { file, start, length } => {
                let mut file = file.lock().unwrap_or_else(PoisonError::into_inner);
                let mut bytes = vec![0; *length];
                file.seek(SeekFrom::Start(*start))?;
                file.read_exact(&mut bytes)?;
                Ok(serde_json::from_slice(&bytes)?)
            }
        }
    }
}
