//! Numbers out of glTF accessors, with every offset checked.

use std::sync::Arc;

use byteorder::{ByteOrder, LittleEndian};

use super::Result;
use super::json::Root;

/// A parsed file, and the way to its buffers.
pub(super) struct Gltf<'a> {
    pub root: &'a Root<'a>,
    /// The binary chunk of a `.glb`.
    pub binary: &'a [u8],
    /// Reads what a buffer's `uri` names.
    pub open: &'a dyn Fn(&str) -> Result<Arc<[u8]>>,
}

/// How one number is stored, by glTF's code for that.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Number {
    I8 = 5120,
    U8 = 5121,
    I16 = 5122,
    U16 = 5123,
    U32 = 5125,
    F32 = 5126,
}

pub(super) const FLOAT: &[Number] = &[Number::F32];
pub(super) const INDEX: &[Number] = &[Number::U8, Number::U16, Number::U32];

impl Number {
    fn among(allowed: &[Self], code: u32) -> Option<Self> {
        allowed.iter().copied().find(|number| *number as u32 == code)
    }

    fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::U32 | Self::F32 => 4,
        }
    }

    /// Wherever glTF allows an integer in place of a float, it is a fraction of its type's range.
    fn float(self, bytes: &[u8]) -> f32 {
        let bits = little_endian(bytes);
        match self {
            Self::I8 => (f32::from(bits as i8) / 127.0).max(-1.0),
            Self::I16 => (f32::from(bits as i16) / 32_767.0).max(-1.0),
            Self::U8 | Self::U16 | Self::U32 => {
                bits as f32 / ((1_u64 << (8 * self.size())) - 1) as f32
            }
            Self::F32 => f32::from_bits(bits),
        }
    }
}

/// An accessor that fits its buffers, with `N` numbers in each element. Its count may be far more
/// than they hold, so it is charged for before it is read.
pub(super) struct Elements<'a, const N: usize> {
    pub count: usize,
    index: usize,
    number: Number,
    /// Without it, every element starts as zeros.
    dense: Option<Strided<'a>>,
    /// Which elements are replaced, and by what.
    sparse: Option<(Strided<'a>, Strided<'a>)>,
}

struct Strided<'a> {
    bytes: &'a [u8],
    stride: usize,
    size: usize,
}

impl Strided<'_> {
    fn iter(&self) -> impl Iterator<Item = &[u8]> {
        self.bytes.chunks(self.stride).map(|element| &element[..self.size])
    }
}

impl<'a> Gltf<'a> {
    /// `purpose` says in messages what the accessor is for.
    pub fn elements<const N: usize>(
        &self,
        index: usize,
        allowed: &[Number],
        purpose: &str,
    ) -> Result<Elements<'a, N>> {
        let accessor = self.root.accessors.get("accessor", index)?;
        let shape = match N {
            1 => "SCALAR",
            3 => "VEC3",
            4 => "VEC4",
            _ => "MAT4",
        };
        let wrong_type = || format!("accessor {index} has the wrong type for {purpose}");
        let number = Number::among(allowed, accessor.component_type);
        let number = number.filter(|_| accessor.shape == shape).ok_or_else(wrong_type)?;
        let (count, size) = (accessor.count, N * number.size());
        let misfit = || format!("accessor {index} does not fit in its buffer");
        let locate = |view, offset: Option<usize>, count, size| -> Result<Strided<'a>> {
            Ok(self.strided(view, offset.unwrap_or(0), count, size)?.ok_or_else(misfit)?)
        };

        let dense =
            accessor.buffer_view.map(|view| locate(view, accessor.byte_offset, count, size));
        let dense = dense.transpose()?;
        let sparse = match &accessor.sparse {
            None => None,
            Some(sparse) if sparse.count > count => return Err(misfit().into()),
            Some(sparse) => {
                let (indices, values) = (&sparse.indices, &sparse.values);
                let whole = indices.component_type.and_then(|code| Number::among(INDEX, code));
                let whole = whole.ok_or_else(wrong_type)?.size();
                Some((
                    locate(indices.buffer_view, indices.byte_offset, sparse.count, whole)?,
                    locate(values.buffer_view, values.byte_offset, sparse.count, size)?,
                ))
            }
        };
        Ok(Elements { count, index, number, dense, sparse })
    }

    /// `count` elements of `size` bytes from a buffer view, or `None` if they are not all in it.
    fn strided(
        &self,
        view: usize,
        offset: usize,
        count: usize,
        size: usize,
    ) -> Result<Option<Strided<'a>>> {
        let view = self.root.buffer_views.get("buffer view", view)?;
        if view.buffer >= self.root.buffers.count() {
            return Ok(None);
        }
        let (buffer, stride) = (self.buffer(view.buffer)?, view.byte_stride.unwrap_or(size));
        let located = || {
            let window = buffer.get(view.byte_offset.unwrap_or(0)..)?.get(..view.byte_length)?;
            let length = match count.checked_sub(1) {
                Some(last) => last.checked_mul(stride)?.checked_add(size)?,
                None => 0,
            };
            window.get(offset..)?.get(..length).filter(|_| stride >= size)
        };
        Ok(located().map(|bytes| Strided { bytes, stride, size }))
    }

    fn buffer(&self, index: usize) -> Result<&'a [u8]> {
        let buffer = self.root.buffers.get("buffer", index)?;
        match (&buffer.uri, buffer.bytes.get()) {
            (None, _) => Ok(self.binary),
            (Some(_), Some(bytes)) => Ok(bytes),
            (Some(uri), None) => {
                let bytes = (self.open)(uri)?;
                Ok(buffer.bytes.get_or_init(|| bytes))
            }
        }
    }
}

impl<const N: usize> Elements<'_, N> {
    /// False for an accessor that is all zeros because it names no buffer.
    pub fn has_data(&self) -> bool {
        self.dense.is_some() || self.sparse.is_some()
    }

    pub fn floats(&self) -> Result<Vec<[f32; N]>> {
        self.read(|bytes| self.number.float(bytes))
    }

    pub fn whole_numbers(&self) -> Result<Vec<[u32; N]>> {
        self.read(little_endian)
    }

    fn read<T: Copy + Default>(&self, convert: impl Fn(&[u8]) -> T) -> Result<Vec<[T; N]>> {
        let size = self.number.size();
        let element = |bytes: &[u8]| std::array::from_fn(|n| convert(&bytes[n * size..][..size]));
        let mut all = match &self.dense {
            Some(dense) => dense.iter().map(element).collect(),
            None => vec![[T::default(); N]; self.count],
        };
        for (at, value) in self.sparse.iter().flat_map(|(at, values)| at.iter().zip(values.iter()))
        {
            let stray = || format!("accessor {} replaces an element that it lacks", self.index);
            *all.get_mut(little_endian(at) as usize).ok_or_else(stray)? = element(value);
        }
        Ok(all)
    }
}

fn little_endian(bytes: &[u8]) -> u32 {
    LittleEndian::read_uint(bytes, bytes.len()) as u32
}
