//! A `gmon.out` does not name its program, so it is read with each executable in turn, and exactly one must fit.

use crate::bytes::decompress::{self, Decompressed};
use crate::bytes::read_all;
use crate::common::reader::Aids;
use profscope_binaries::{Kind, Source};
use profscope_model::profile::{Builder, Verdict};
use profscope_model::{Error, Result};
use std::io::{BufRead, Read};

pub(crate) const NEEDS_EXECUTABLE: &str = "This is a gmon.out, which holds addresses only. Add the executable that wrote it, \
                                           or open the report of `gprof PROGRAM gmon.out`.";
const NEEDS_ELF: &str = "This is a gmon.out, which Profscope reads only with an ELF executable, and not with the files of macOS or Windows. \
                         Open the report of `gprof PROGRAM gmon.out` instead.";
/// Enough of a compressed file for any decoder to give its first bytes: bzip2 needs a whole block.
const COMPRESSED_HEAD_BYTES: u64 = 1 << 20;

/// Takes the bytes of a `gmon.out` and those of an executable.
type ReadPair = fn(&[u8], &[u8], &mut Builder) -> Result<()>;

pub(super) fn read(
    input: &mut dyn BufRead,
    aids: Aids,
    read_pair: ReadPair,
    out: &mut Builder,
) -> Result<()> {
    let gmon = read_all(input)?;
    let (mut fitting, mut refusals) = (Vec::<(&str, Builder)>::new(), Vec::new());
    let mut without_elf = NEEDS_EXECUTABLE;
    for file in aids.companions.files() {
        let kind = kind_of(&*file.source).unwrap_or(None);
        if matches!(kind, Some(Kind::MachO | Kind::Pe | Kind::Pdb)) {
            without_elf = NEEDS_ELF;
        }
        if kind != Some(Kind::Elf) {
            continue;
        }
        let mut trial = Builder::new(out.profile().format.clone());
        let read =
            decompressed(&*file.source).and_then(|bytes| read_pair(&gmon, &bytes, &mut trial));
        // The whole path is what redaction knows to conceal.
        let name = &file.name;
        match read {
            // Copies of one program, as a build folder may hold, give the same profile.
            Ok(())
                if fitting
                    .iter()
                    .any(|(_, known)| known.profile() == trial.profile()) => {}
            Ok(()) => fitting.push((&file.name, trial)),
            Err(error) => refusals.push(format!("It cannot be read with {name}. {error}")),
        }
    }
    if fitting.len() > 1 {
        let names: Vec<_> = fitting.iter().map(|(name, _)| *name).collect();
        return Err(Error::new(format!(
            "It fits each of {}. Add only the executable that wrote it.",
            names.join(", ")
        )));
    }
    match fitting.pop() {
        Some((name, read)) => {
            *out = read;
            out.note_companion(name, Verdict::MatchedByAddresses);
            Ok(())
        }
        None if refusals.is_empty() => Err(Error::new(without_elf)),
        None => Err(Error::new(refusals.join("\n"))),
    }
}

/// What the file holds, compressed or not.
fn kind_of(file: &dyn Source) -> Result<Option<Kind>> {
    let mut head = file.head(Kind::HEAD_BYTES)?;
    if decompress::is_compressed(&head) {
        let packed = file.head(COMPRESSED_HEAD_BYTES)?;
        head.clear();
        let input = Decompressed::open(Box::new(packed.as_slice()))?;
        input.take(Kind::HEAD_BYTES).read_to_end(&mut head)?;
    }
    Ok(Kind::of("", &head))
}

fn decompressed(file: &dyn Source) -> Result<Vec<u8>> {
    let bytes = file.whole()?;
    if !decompress::is_compressed(&bytes) {
        return Ok(bytes);
    }
    let mut input = Decompressed::open(Box::new(bytes.as_slice()))?;
    let decompressed = read_all(&mut input)?;
    if input.is_cut_off {
        return Err(Error::new(
            "The compressed executable is cut off. Copy it again.",
        ));
    }
    Ok(decompressed)
}
