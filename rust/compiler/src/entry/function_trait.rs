//! The words that an entry may say of a function.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Trait {
    // Its effects. A function that has none of these may call what it is given, or read the code of its arguments.
    /// Its result depends on its arguments alone, so that R may work it out once, as set-up.
    Pure,
    /// It takes numbers from the generator.
    Draws,
    Prints,
    /// It changes something outside FUN.
    Writes,
    /// It leaves for a place that only R knows.
    Jumps,

    // How near its result is to R's.
    /// Its last digits may differ, since R leaves them to the machine's libraries or has another method.
    Inexact,
    /// Its result moves only a little when a comparison within it goes the other way.
    Continuous,
    /// It searches until it is within a tolerance.
    Solver,

    // What it computes, and so where.
    /// It treats each element on its own, so that `gpuOuter()` may call it cell by cell.
    Elementwise,
    /// It costs a device next to nothing, and the compiler must see through its result.
    Structural,
    /// It makes a long vector of a pattern, which is cheaper to compute than to send.
    Patterned,
    /// It gives elements of its first argument as they are, which a device can read in place.
    View,
    /// Where its argument is a formula of the place, so is its result, as in `rev(1:n)` and `(1:n)[-1]`.
    KeepsFormula,
    /// It gives the same for many arguments as for one vector of their elements.
    Flattens,
    /// Given an environment, it reads one variable.
    ReadsOneVariable,

    // How it takes its arguments.
    /// It evaluates them all before it does anything else.
    ReadsAllAtOnce,
    /// The same, of the first.
    ReadsFirstAtOnce,
    /// As in R, it looks at another argument before the first.
    ForcesFirstLate,
    /// R's may never evaluate the last.
    MayLeaveLast,
    /// It takes them by position, but for the options after its `...`.
    IgnoresNames,
    /// One may be missing in the caller, as `i` may in `function(x, i) x[i, ]`.
    TakesGaps,
    /// It can do without the first.
    NeedsNoArgument,
    /// The last is the value to assign, whatever it is called.
    AssignsLast,
    /// R evaluates them, so they may call what a device has not.
    LeavesArgumentsToR,
    /// The library's takes the lists that stand for text.
    TakesText,
    /// It names its result after the symbols that it is called with.
    ReadsSymbols,
    /// The same, of any other code.
    Deparses,
    /// The same, if one argument is a data frame or a time series.
    DeparsesBesideFrames,
    /// It makes a formula of a string, with the environment of its caller.
    MakesFormula,
    /// It takes the name of a link with no quotes.
    TakesBareName,
    /// The library's knows of no factor, and of no strings or list for its first argument.
    TakesNumbers,
    /// It does as R does with the `names` of a matrix.
    KnowsNamedMatrices,

    // Which of its arguments it makes text of, whatever their values.
    TextOfUnnamed,
    TextAfterFormat,
    TextOfFirst,

    // How it dispatches.
    /// It is an S3 method, which users reach by its generic.
    Method,
    /// It dispatches from within R, and so only on a class that is set. A builtin that is in a group need not say so.
    InternalGeneric,
    /// The library's is in this group of generics.
    InMath,
    InSummary,
    InComplex,
    /// R's comes to a generic only for a value that has a class.
    GenericForObjects,
    /// The library's asks nothing of its first argument but what its class answers.
    TakesAnyClass,
    /// Where an object has no method, R's gives what it would for the object without its class.
    IgnoresClass,
    /// The library's calls the very generics on an object that R's does.
    CallsSameGenerics,
    /// It serves as set-up on an object of any class.
    SetUpOnAnyClass,
    /// It calls a function that it is given, with the methods of that one.
    Functional,
    /// It reports on a call or on its failure, so the methods that it comes to have no part in that call's value.
    Reports,

    /// The twins call it in a job, and users do not.
    ForTwins,
}
