//! The payload of a saved report. A report holds a viewer of the same layout, so no layout is ever migrated.

use crate::files::catalog::Catalog;
use crate::files::data::Data;
use flate2::Compression;
use flate2::write::GzEncoder;
use profscope_model::profile::PackedSums;
use profscope_model::{Error, Result};
use std::borrow::Cow;
use std::io::{Read, Write};
use std::rc::Rc;

/// Every payload starts with this text. The command line looks for it in a viewer, to tell whether that viewer can read
/// its reports.
pub const SCHEMA: &str = concat!("Profscope report ", env!("REPORT_LAYOUT"));

/// How hard a payload is packed.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Packing {
    /// For a file that is kept or sent.
    Small,
    /// For a page that is only handed to a browser on this machine.
    Quick,
}

pub(crate) fn write(
    data: &Data,
    with_source: bool,
    with_disassembly: bool,
    packing: Packing,
) -> Vec<u8> {
    let no_sources = Vec::new();
    let sources = if with_source {
        &data.sources
    } else {
        &no_sources
    };
    // Redacted names do not tell which functions join or which package a function is in, so both are saved too.
    let mut catalog = Cow::<Catalog>::Borrowed(data);
    let packed = (packing == Packing::Small)
        .then(|| data.profile.packed())
        .flatten()
        .map(|(bare, sums)| {
            catalog.to_mut().profile = Rc::new(bare);
            sums
        });
    if !with_disassembly && data.has_disassembly() {
        catalog.to_mut().remove_disassembly();
    }
    let fields = (&*catalog, packed, data.packages(), &data.lists, sources);
    let bytes = postcard::to_allocvec(&fields).expect("every field has a known length");
    let level = Compression::new(match packing {
        // With no compression at all, a browser takes longer to parse the page than this takes to pack it.
        Packing::Quick => 2,
        Packing::Small if fields.1.is_some() => 7,
        Packing::Small => 4,
    });
    let mut packer = GzEncoder::new(Vec::from(SCHEMA), level);
    packer
        .write_all(&bytes)
        .and_then(|()| packer.finish())
        .expect("writing to memory cannot fail")
}

pub(crate) fn read(payload: &[u8]) -> Result<Data> {
    let packed = payload.strip_prefix(SCHEMA.as_bytes()).ok_or_else(|| {
        Error::new(format!(
            "The profile in this report is damaged, or was not written for this viewer ({SCHEMA}). Save the report again."
        ))
    })?;
    let mut bytes = Vec::with_capacity(packed.len());
    let unpacked = flate2::bufread::GzDecoder::new(packed)
        .read_to_end(&mut bytes)
        .ok();
    let fields = unpacked.and_then(|_| postcard::from_bytes(&bytes).ok());
    let (mut catalog, packed, packages, lists, sources): (Catalog, Option<PackedSums>, _, _, _) =
        fields.ok_or_else(|| {
            Error::new("The profile in this report is damaged. Save the report again.")
        })?;
    drop(bytes);
    if let Some(sums) = packed {
        Rc::make_mut(&mut catalog.profile).unpack(&sums)?;
    }
    let mut data = Data::new(catalog, Some(packages));
    (data.lists, data.sources) = (lists, sources);
    Ok(data)
}
