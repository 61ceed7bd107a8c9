//! A module or a component as a list of sections whose contents stay as bytes.

use std::borrow::Cow;

use wasm_encoder::{Encode, SectionId};
use wasmparser::BinaryReader;
use wasmtime::Result;

const HEADER_BYTES: usize = 8;

pub(super) struct Sections<'a> {
    header: &'a [u8],
    pub(super) list: Vec<(u8, Cow<'a, [u8]>)>,
}

/// Where a module's section must come among the others. Custom ones may be anywhere.
fn rank(id: u8) -> Option<usize> {
    use SectionId::*;
    [
        Type, Import, Function, Table, Memory, Tag, Global, Export, Start, Element, DataCount,
        Code, Data,
    ]
    .into_iter()
    .position(|known| known as u8 == id)
}

impl<'a> Sections<'a> {
    pub(super) fn read(wasm: &'a [u8]) -> Result<Self> {
        let mut reader = BinaryReader::new(wasm, 0);
        let mut sections = Self { header: reader.read_bytes(HEADER_BYTES)?, list: Vec::new() };
        while !reader.eof() {
            let (id, size) = (reader.read_u8()?, reader.read_var_u32()?);
            sections.list.push((id, reader.read_bytes(size as usize)?.into()));
        }
        Ok(sections)
    }

    pub(super) fn write(self) -> Vec<u8> {
        let mut wasm = self.header.to_vec();
        for (id, contents) in self.list {
            wasm.push(id);
            contents.encode(&mut wasm);
        }
        wasm
    }

    /// A module's section, which is added in its place, empty, if it was missing.
    pub(super) fn of_module(&mut self, id: SectionId) -> &mut Cow<'a, [u8]> {
        let id = id as u8;
        let place = self.list.iter().position(|&(other, _)| rank(other) >= rank(id));
        let place = place.unwrap_or(self.list.len());
        if self.list.get(place).is_none_or(|&(other, _)| other != id) {
            self.list.insert(place, (id, Cow::default()));
        }
        &mut self.list[place].1
    }

    /// Adds to a module's section that is a count followed by so many items.
    pub(super) fn append(
        &mut self,
        id: SectionId,
        items: impl Iterator<Item = Vec<u8>>,
    ) -> Result<()> {
        let (section, items) = (self.of_module(id), items.collect::<Vec<_>>());
        let mut reader = BinaryReader::new(section, 0);
        let count = if reader.eof() { 0 } else { reader.read_var_u32()? };
        let mut longer = super::encoded(count.saturating_add(items.len() as u32));
        longer.extend(&section[reader.current_position()..]);
        longer.extend(items.concat());
        *section = longer.into();
        Ok(())
    }
}
