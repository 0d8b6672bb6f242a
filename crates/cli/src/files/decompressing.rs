//! Decompresses a file on a thread of its own, while this one parses it.

use profscope_readers::input::{decompressed, is_compressed};
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::thread;

const BLOCK_BYTES: u64 = 1 << 18;
const BLOCKS_AHEAD: usize = 8;

/// Gives `parse` the plain bytes of the input.
pub(super) fn with_plain_bytes<T>(
    input: impl Read + Send,
    parse: impl FnOnce(&mut dyn Read) -> T,
) -> T {
    // Any longer read goes past so small a buffer.
    let mut input = BufReader::with_capacity(16, input);
    if !input.fill_buf().is_ok_and(is_compressed) {
        return parse(&mut input);
    }
    let (sender, blocks) = mpsc::sync_channel(BLOCKS_AHEAD);
    thread::scope(|scope| {
        scope.spawn(move || send_blocks(input, &sender).or_else(|error| sender.send(Err(error))));
        parse(&mut Blocks {
            blocks,
            current: Cursor::default(),
        })
    })
}

/// It stops early if the parser has.
fn send_blocks(input: impl Read, sender: &SyncSender<io::Result<Vec<u8>>>) -> io::Result<()> {
    let mut plain = decompressed(Box::new(input))?;
    loop {
        let mut block = Vec::with_capacity(BLOCK_BYTES as usize);
        let outcome = plain.by_ref().take(BLOCK_BYTES).read_to_end(&mut block);
        // What came before an error counts, since a file that is cut off shows what it holds up to there.
        if sender.send(Ok(block)).is_err() || outcome? == 0 {
            return Ok(());
        }
    }
}

struct Blocks {
    blocks: Receiver<io::Result<Vec<u8>>>,
    current: Cursor<Vec<u8>>,
}

impl Read for Blocks {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.current.fill_buf()?.is_empty() {
            let Ok(block) = self.blocks.recv() else {
                return Ok(0);
            };
            self.current = Cursor::new(block?);
        }
        self.current.read(buffer)
    }
}
