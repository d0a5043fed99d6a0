//! The compiler recurses on the user's code, so it runs on a large stack of its own. R measures its depth by
//! addresses, so whatever the compiler asks of R goes back to R's stack.

#[cfg(not(all(windows, target_arch = "aarch64")))]
mod coroutine;
mod relay;
#[cfg(all(windows, target_arch = "aarch64"))]
mod thread;

#[cfg(not(all(windows, target_arch = "aarch64")))]
pub use coroutine::with_deep_stack;
#[cfg(all(windows, target_arch = "aarch64"))]
pub use thread::with_deep_stack;
