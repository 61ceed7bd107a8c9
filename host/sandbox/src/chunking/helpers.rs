//! The functions that are added to a module. Each is a loop, so wasmtime can yield in it.

use wasm_encoder::{BlockType, Function, InstructionSink, MemArg, ValType};

use super::encoded;

/// The most bytes that one instruction writes. Each costs a unit of fuel.
pub(super) const CHUNK: i32 = 16 << 10;
/// A memory up to this size is left alone, so that a small mod takes only the pages that it uses.
pub(super) const UNTOUCHED_PAGES: u32 = 32;
/// On top of the two calls into the host that a throw makes.
const THROW_FUEL: u32 = 3000;
const PAGE_BITS: i32 = 16;
const SYSTEM_PAGE: i32 = 4096;

/// The parameters of the bulk instructions. For a fill, the source is the byte.
const TARGET: u32 = 0;
const SOURCE: u32 = 1;
const LENGTH: u32 = 2;

/// The numbers are indices of memories, and for `Init` also of a data segment.
#[derive(PartialEq, Eq, Hash)]
pub(super) enum Helper {
    Fill(u32),
    Copy(u32, u32),
    Init(u32, u32),
    Grow(u32),
    /// Burns the fuel that unwinding is worth.
    PayForThrow,
    /// Touches so many pages of each memory, then calls the module's own start function.
    Start {
        memories: Vec<(u32, u32)>,
        then: Option<u32>,
    },
}

impl Helper {
    /// Its entry in the type section.
    pub(super) fn signature(&self) -> Vec<u8> {
        const FUNCTION: u8 = 0x60;
        let (parameters, results) = match self {
            Self::Grow(_) => (1, 1),
            Self::Start { .. } | Self::PayForThrow => (0, 0),
            _ => (3, 0),
        };
        let numbers = |count: usize| encoded(&[ValType::I32; 3][..count]);
        [vec![FUNCTION], numbers(parameters), numbers(results)].concat()
    }

    pub(super) fn body(&self) -> Vec<u8> {
        let mut function = Function::new([(3, ValType::I32)]);
        let code = &mut function.instructions();
        match *self {
            Self::Fill(memory) => forwards(code, &[TARGET], |code| _ = code.memory_fill(memory)),
            Self::Init(memory, data) => {
                forwards(code, &[TARGET, SOURCE], |code| _ = code.memory_init(memory, data));
            }
            Self::Copy(to, from) => {
                // Where the two ranges overlap, each chunk must be read before it is written over.
                code.local_get(TARGET).local_get(SOURCE).i32_gt_u().if_(BlockType::Empty);
                while_long(code, |code| {
                    code.local_get(TARGET).local_get(LENGTH).i32_add();
                    code.local_get(SOURCE).local_get(LENGTH).i32_add();
                    code.i32_const(CHUNK).memory_copy(to, from);
                });
                code.end();
                forwards(code, &[TARGET, SOURCE], |code| _ = code.memory_copy(to, from));
            }
            Self::Grow(memory) => grow(code, memory),
            // A constant costs a unit of fuel, and compiles to nothing.
            Self::PayForThrow => (0..THROW_FUEL).for_each(|_| _ = code.i32_const(0).drop()),
            Self::Start { ref memories, then } => {
                let (at, end) = (0, 1);
                for &(memory, pages) in memories {
                    code.i32_const(0).local_set(at).i32_const(pages.cast_signed()).local_set(end);
                    touch(code, memory, at, end);
                }
                then.into_iter().for_each(|start| _ = code.call(start));
            }
        }
        code.end();
        function.into_raw_body()
    }
}

/// While more than a chunk is left, takes one off the length and runs `step`.
fn while_long(code: &mut InstructionSink<'_>, step: impl Fn(&mut InstructionSink<'_>)) {
    code.local_get(LENGTH).i32_const(CHUNK).i32_gt_u().if_(BlockType::Empty);
    code.loop_(BlockType::Empty);
    code.local_get(LENGTH).i32_const(CHUNK).i32_sub().local_set(LENGTH);
    step(code);
    code.local_get(LENGTH).i32_const(CHUNK).i32_gt_u().br_if(0).end().end();
}

fn forwards(
    code: &mut InstructionSink<'_>,
    advancing: &[u32],
    instruction: impl Fn(&mut InstructionSink<'_>),
) {
    while_long(code, |code| {
        instruction(code.local_get(TARGET).local_get(SOURCE).i32_const(CHUNK));
        for &address in advancing {
            code.local_get(address).i32_const(CHUNK).i32_add().local_set(address);
        }
    });
    instruction(code.local_get(TARGET).local_get(SOURCE).local_get(LENGTH));
}

fn grow(code: &mut InstructionSink<'_>, memory: u32) {
    let (more, before, at, end) = (0, 1, 2, 3);
    code.local_get(more).memory_grow(memory).local_tee(before).i32_const(-1).i32_ne();
    code.memory_size(memory).local_tee(end).i32_const(UNTOUCHED_PAGES.cast_signed()).i32_gt_u();
    code.i32_and().if_(BlockType::Empty);
    code.local_get(before).i32_const(PAGE_BITS).i32_shl().local_set(at);
    touch(code, memory, at, end);
    code.end().local_get(before);
}

/// Writes, without changing them, to the addresses from the local `at` up to the page in `end`.
fn touch(code: &mut InstructionSink<'_>, memory: u32, at: u32, end: u32) {
    let byte = MemArg { offset: 0, align: 0, memory_index: memory };
    code.block(BlockType::Empty).loop_(BlockType::Empty);
    code.local_get(at).i32_const(PAGE_BITS).i32_shr_u().local_get(end).i32_ge_u().br_if(1);
    code.local_get(at).local_get(at).i32_load8_u(byte).i32_store8(byte);
    // Copying the page onto itself is how the fault is paid for.
    code.local_get(at).local_get(at).i32_const(SYSTEM_PAGE).memory_copy(memory, memory);
    // Only a memory of 4 GiB takes this back round to zero.
    code.local_get(at).i32_const(SYSTEM_PAGE).i32_add().local_tee(at).br_if(0).end().end();
}
