//! Runs the array IR on the host.
