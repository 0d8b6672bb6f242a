//! Reads the little-endian fields of a PDB's records, and fails where a record ends too early.

use crate::source::damaged;
use profscope_model::Result;

/// The bytes that are still to be read.
#[derive(Clone, Copy)]
pub(super) struct Fields<'a>(pub &'a [u8]);

/// A symbol or a type.
pub(super) struct Record<'a> {
    pub kind: u16,
    pub fields: Fields<'a>,
}

impl<'a> Fields<'a> {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn take(&mut self, length: u32) -> Result<Self> {
        let (taken, rest) = self
            .0
            .split_at_checked(length as usize)
            .ok_or_else(damaged)?;
        self.0 = rest;
        Ok(Self(taken))
    }

    pub fn skip(&mut self, length: u32) -> Result<()> {
        self.take(length).map(drop)
    }

    /// Skips the padding that brings `length` bytes to a multiple of four. The last item of a list may lack it.
    pub fn skip_padding(&mut self, length: usize) {
        self.0 = self.0.get(length.wrapping_neg() % 4..).unwrap_or_default();
    }

    pub fn array<const LENGTH: usize>(&mut self) -> Result<[u8; LENGTH]> {
        let (taken, rest) = self.0.split_first_chunk().ok_or_else(damaged)?;
        self.0 = rest;
        Ok(*taken)
    }

    pub fn u8(&mut self) -> Result<u8> {
        self.array().map(u8::from_le_bytes)
    }

    pub fn u16(&mut self) -> Result<u16> {
        self.array().map(u16::from_le_bytes)
    }

    pub fn u32(&mut self) -> Result<u32> {
        self.array().map(u32::from_le_bytes)
    }

    /// The bytes up to the next 0.
    pub fn name(&mut self) -> Result<&'a [u8]> {
        let length = memchr::memchr(0, self.0).ok_or_else(damaged)?;
        let name = &self.0[..length];
        self.0 = &self.0[length + 1..];
        Ok(name)
    }

    pub fn text(&mut self) -> Result<String> {
        Ok(String::from_utf8_lossy(self.name()?).into())
    }

    /// The same bytes from `offset` on.
    pub fn at(mut self, offset: u32) -> Result<Self> {
        self.skip(offset)?;
        Ok(self)
    }

    pub fn record(&mut self) -> Result<Record<'a>> {
        let length = self.u16()?;
        let mut fields = self.take(length.into())?;
        let kind = fields.u16()?;
        Ok(Record { kind, fields })
    }
}
