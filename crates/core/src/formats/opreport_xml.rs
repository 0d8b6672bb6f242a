use super::{Entry, Reader};
use crate::profile::Format;

pub(super) const ENTRY: Entry =
    Entry { format: Format::Opreport, probe: |_| false, reader: Reader::Whole(|_, _| Ok(())) };
