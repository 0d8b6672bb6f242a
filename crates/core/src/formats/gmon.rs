use crate::profile::Builder;
use crate::{Error, Result};

pub(crate) fn is_gmon(head: &[u8]) -> bool {
    head.starts_with(b"gmon\x01\0\0\0") || head.starts_with(b"gmon\0\0\0\x01")
}

pub(crate) fn read(_gmon: &[u8], _executable: &[u8], _out: &mut Builder) -> Result<()> {
    Err(Error::new("Run gprof on this file and open its report."))
}
