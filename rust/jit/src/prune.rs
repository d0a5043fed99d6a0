//! Removes the instructions and the parameters that nothing needs.

use crate::form::*;

pub fn run(function: &mut Function) {
    let is_needed = needed(function);
    let is_kept = |value: &Value| is_needed[value.0 as usize];
    for at in 0..function.blocks.len() {
        if let Some(End::Jump(to, arguments)) = &function.blocks[at].end {
            let pairs = std::iter::zip(&function[*to].parameters, arguments);
            let kept = pairs.filter(|(parameter, _)| is_kept(parameter)).map(|(_, &argument)| argument).collect();
            function.blocks[at].end = Some(End::Jump(*to, kept));
        }
    }
    for block in &mut function.blocks {
        block.parameters.retain(is_kept);
        block.instructions.retain(|it| has_effect(it) || it.result.as_ref().is_some_and(is_kept));
    }
}

fn has_effect(instruction: &Instruction) -> bool {
    matches!(instruction.op, Op::Store(_) | Op::Call | Op::Prefetch(_))
}

fn needed(function: &Function) -> Vec<bool> {
    let (mut sources, mut pending) = (vec![Values::new(); function.values.len()], vec![Value(0)]);
    for &block in &function.order {
        for instruction in &function[block].instructions {
            match instruction.result {
                Some(result) if !has_effect(instruction) => sources[result.0 as usize] = instruction.operands.clone(),
                _ => pending.extend(&instruction.operands),
            }
        }
        match function.end(block) {
            End::Jump(to, arguments) => std::iter::zip(&function[*to].parameters, arguments)
                .for_each(|(parameter, &argument)| sources[parameter.0 as usize].push(argument)),
            End::Branch(_, operands, _) => pending.extend(operands),
            End::Return(result) => pending.push(*result),
        }
    }
    let mut is_needed = vec![false; function.values.len()];
    while let Some(value) = pending.pop() {
        if !std::mem::replace(&mut is_needed[value.0 as usize], true) {
            pending.extend(&sources[value.0 as usize]);
        }
    }
    is_needed
}
