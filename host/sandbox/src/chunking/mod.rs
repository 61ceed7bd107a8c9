//! Rewrites a component before it is compiled, so that no single step can take long.
//!
//! Wasmtime cannot yield inside an instruction, and one `memory.fill` can write all of a guest's
//! memory. The first touch of a page also takes microseconds and costs no fuel. So bulk
//! instructions become calls of loops that work in chunks, and large memories are touched, at a
//! price, when they are made or grown. A throw, which the host unwinds, is made to pay likewise.
//!
//! Invariant: types and functions are only appended, so every index and name still holds.

mod helpers;
mod sections;

use indexmap::IndexSet;
use wasm_encoder::{Encode, InstructionSink, SectionId};
use wasmparser::{CompositeInnerType, FunctionBody, Operator, Parser, Payload, RefType, TypeRef};
use wasmtime::{Result, ensure};

use self::helpers::{CHUNK, Helper, UNTOUCHED_PAGES};
use self::sections::Sections;
use crate::CompileError;

const CORE_MODULE: u8 = wasm_encoder::ComponentSectionId::CoreModule as u8;
const COMPONENT: u8 = wasm_encoder::ComponentSectionId::Component as u8;
const MAX_NESTING: usize = 32;

/// Checks nothing that it does not need: the compiler validates the result.
pub(crate) fn rewrite(component: &[u8]) -> Result<Vec<u8>> {
    rewrite_component(component, 0)
}

fn rewrite_component(component: &[u8], depth: usize) -> Result<Vec<u8>> {
    ensure!(depth < MAX_NESTING, "its components nest more than {MAX_NESTING} deep");
    let mut sections = Sections::read(component)?;
    for (id, contents) in &mut sections.list {
        match *id {
            CORE_MODULE => *contents = rewrite_module(contents)?.into(),
            COMPONENT => *contents = rewrite_component(contents, depth + 1)?.into(),
            _ => {}
        }
    }
    Ok(sections.write())
}

/// What a core module has, and what it is to be given.
#[derive(Default)]
struct Module {
    /// An entry for each of its types.
    types_take_references: Vec<bool>,
    functions: u32,
    memories: u32,
    start: Option<u32>,
    /// The index and the pages of each memory that is large from the start.
    large_memories: Vec<(u32, u32)>,
    bodies: Vec<Vec<u8>>,
    helpers: IndexSet<Helper>,
}

fn rewrite_module(wasm: &[u8]) -> Result<Vec<u8>> {
    ensure!(Parser::is_core_wasm(wasm), "a module's section holds something else");
    let mut sections = Sections::read(wasm)?;
    let mut module = Module::default();
    for payload in Parser::new(0).parse_all(wasm) {
        module.survey(payload?)?;
    }
    if !module.large_memories.is_empty() {
        let memories = std::mem::take(&mut module.large_memories);
        let start = module.index_of(Helper::Start { memories, then: module.start });
        *sections.of_module(SectionId::Start) = encoded(start).into();
    }
    if module.helpers.is_empty() {
        return Ok(wasm.to_vec());
    }

    let types = module.types_take_references.len() as u32;
    let Module { helpers, bodies, .. } = module;
    sections.append(SectionId::Type, helpers.iter().map(Helper::signature))?;
    let indices = (0..helpers.len() as u32).map(|index| encoded(types + index));
    sections.append(SectionId::Function, indices)?;
    sections.of_module(SectionId::Code).to_mut().clear();
    let bodies = bodies.into_iter().chain(helpers.iter().map(Helper::body));
    sections.append(SectionId::Code, bodies.map(|body| encoded(&body[..])))?;
    Ok(sections.write())
}

fn encoded(value: impl Encode) -> Vec<u8> {
    let mut bytes = Vec::new();
    value.encode(&mut bytes);
    bytes
}

impl Module {
    fn survey(&mut self, payload: Payload<'_>) -> Result<()> {
        match payload {
            Payload::TypeSection(groups) => {
                for group in groups {
                    for declared in group?.types() {
                        let CompositeInnerType::Func(function) = &declared.composite_type.inner
                        else {
                            return Err(CompileError::Unmetered("garbage-collected types").into());
                        };
                        let takes_references =
                            function.params().iter().any(|it| it.is_reference_type());
                        self.types_take_references.push(takes_references);
                    }
                }
            }
            // Either could keep very many exceptions alive, and then free them all in one step.
            Payload::TagSection(tags) => {
                for tag in tags {
                    if self.types_take_references.get(tag?.func_type_idx as usize) == Some(&true) {
                        return Err(
                            CompileError::Unmetered("exceptions that hold references").into()
                        );
                    }
                }
            }
            Payload::TableSection(tables) => {
                for table in tables {
                    if table?.ty.element_type.nullable() == RefType::EXNREF {
                        return Err(CompileError::Unmetered("tables of exceptions").into());
                    }
                }
            }
            Payload::ImportSection(imports) => {
                for import in imports.into_imports() {
                    match import?.ty {
                        TypeRef::Func(_) | TypeRef::FuncExact(_) => self.functions += 1,
                        TypeRef::Memory(_) => self.memories += 1,
                        _ => {}
                    }
                }
            }
            Payload::FunctionSection(functions) => {
                for function in functions {
                    function?;
                    self.functions += 1;
                }
            }
            Payload::MemorySection(memories) => {
                for memory in memories {
                    let pages = u32::try_from(memory?.initial)?;
                    if pages > UNTOUCHED_PAGES {
                        self.large_memories.push((self.memories, pages));
                    }
                    self.memories += 1;
                }
            }
            Payload::StartSection { func, .. } => self.start = Some(func),
            Payload::CodeSectionEntry(body) => {
                let patched = self.patch(&body)?;
                self.bodies.push(patched);
            }
            _ => {}
        }
        Ok(())
    }

    fn index_of(&mut self, helper: Helper) -> u32 {
        self.functions + self.helpers.insert_full(helper).0 as u32
    }

    /// The body, with a call in place of each instruction that has a helper.
    fn patch(&mut self, body: &FunctionBody<'_>) -> Result<Vec<u8>> {
        let (bytes, base) = (body.as_bytes(), body.range().start);
        let mut operators = body.get_operators_reader()?;
        let (mut patched, mut copied, mut is_short) = (Vec::new(), 0, false);
        while !operators.eof() {
            let (operator, at) = operators.read_with_offset()?;
            let helper = match operator {
                Operator::MemoryGrow { mem } => Some(Helper::Grow(mem)),
                Operator::Throw { .. } | Operator::ThrowRef => Some(Helper::PayForThrow),
                _ if is_short => None,
                Operator::MemoryFill { mem } => Some(Helper::Fill(mem)),
                Operator::MemoryInit { data_index, mem } => Some(Helper::Init(mem, data_index)),
                Operator::MemoryCopy { dst_mem, src_mem } => Some(Helper::Copy(dst_mem, src_mem)),
                _ => None,
            };
            // The length is the last operand, and a constant one can be compiled to a few moves.
            is_short =
                matches!(operator, Operator::I32Const { value } if (0..=CHUNK).contains(&value));
            if let Some(helper) = helper {
                patched.extend(&bytes[copied..at - base]);
                let keeps_instruction = helper == Helper::PayForThrow;
                InstructionSink::new(&mut patched).call(self.index_of(helper));
                copied = if keeps_instruction { at } else { operators.original_position() } - base;
            }
        }
        patched.extend(&bytes[copied..]);
        Ok(patched)
    }
}
