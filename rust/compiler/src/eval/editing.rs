//! Reading and changing a call that holds an item's own values, as in `call$x <- x` before `eval(call)`.

use super::context::Profiler;
use super::quoting::Quoted;
use crate::sites::Eval;
use crate::value::Value;

impl Profiler<'_> {
    /// One of R's functions on such a call, or `None` if this is no case of that.
    pub(super) fn edit_code(&mut self, function: &str, operands: &[Value]) -> Eval<Option<Value>> {
        let (code, indices, new_part) = match (function, operands) {
            ("$<-" | "[[<-", [code, index, part]) => (code, std::slice::from_ref(index), Some(part)),
            ("$" | "[[" | "[", [code, index]) => (code, std::slice::from_ref(index), None),
            ("names" | "length", [code]) => (code, &[][..], None),
            _ => return Ok(None),
        };
        let is_own = |part: &Value| self.origin_of(part).is_none();
        let gains_hole = code.is_code() && code.is_shared("language") && new_part.is_some_and(is_own);
        let indices: Option<Vec<_>> = indices.iter().map(|index| self.origin_of(index)).collect();
        let (Some(indices), true) = (indices, gains_hole || self.has_holes(code)) else { return Ok(None) };
        let edited = |cx: &mut Self, code: &Value, new_part: Option<&Value>| {
            let mut parts = vec![cx.embedded(code)?];
            parts.extend(indices.iter().map(|&code| Quoted { code, holes: vec![] }));
            parts.extend(new_part.map(|part| cx.embedded(part)).transpose()?);
            cx.assembled(".edited_code", &[cx.string_object(function)], parts)
        };
        let value = self.each_code(code, &mut |cx, code| match new_part {
            // `NULL` takes an argument out, so it cannot lie in a hole.
            Some(part) if part.alternatives().contains(&Value::Null) || cx.is_varying_code(part) => {
                cx.each_code(part, &mut |cx, part| edited(cx, code, Some(part)))
            }
            _ => edited(cx, code, new_part),
        });
        value.map(Some)
    }
}
