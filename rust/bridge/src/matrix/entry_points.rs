//! The entry points for resident values and users' kernels. R has checked their arguments.

use super::values::r_type;
use crate::devices;
use crate::entry::{entry, read};
use crate::fault::Fault;
use crate::memory::{allocating, is_busy, on_device};
use crate::r::{Bare, HostCopy, MatrixVector, Object, Place, Type};
use crate::session::Session;
use crate::settings::Settings;
use compiler::launch::Element;
use extendr_api::{Robj, extendr};
use runtime::{DeviceId, ElementType, Error, Format, UserKernel};
use serde::{Deserialize, Serialize};
use std::rc::Rc;

fn format(element: ElementType, is_logical: bool) -> Format {
    Format { element, is_logical: is_logical && element.widened() == Element::Integer }
}

fn matrix(object: impl Into<Object>) -> MatrixVector {
    MatrixVector::within(&object.into()).expect("R passes a gpuMatrix")
}

/// `attributes` is a named list, in the order that R must set them.
fn with_attributes(vector: impl Into<Object>, attributes: impl Into<Object>) -> Object {
    let (mut vector, attributes) = (vector.into(), attributes.into());
    for (name, value) in attributes.attribute("names").strings().flatten().zip(attributes.elements()) {
        vector.set_attribute(&Object::symbol(&name), &value);
    }
    vector
}

fn first_device(settings: Settings) -> Result<(DeviceId, runtime::Settings), Fault> {
    Ok((devices::for_residents(Session::current(), &settings)?[0].id, settings.for_runtime()))
}

#[extendr]
fn upload_matrix(values: Robj, type_name: Robj, attributes: Robj, settings: Robj) -> Robj {
    entry(|| {
        let (values, (device, settings)) = (Object::from(values), first_device(read(settings))?);
        let (format, values) = (format(read(type_name), values.type_of() == Type::LGLSXP), values.as_input());
        let resident = allocating(device, &settings, |device| device.upload(format, values))?;
        Ok(with_attributes(MatrixVector::of(resident), attributes))
    })
}

#[extendr]
fn zero_matrix(length: Robj, type_name: Robj, attributes: Robj, settings: Robj) -> Robj {
    entry(|| {
        let (format, len, (device, settings)) =
            (format(read(type_name), false), read(length), first_device(read(settings))?);
        let resident = allocating(device, &settings, |device| device.zeros(format, len))?;
        Ok(with_attributes(MatrixVector::of(resident), attributes))
    })
}

/// Touches no device.
#[extendr]
fn matrix_from_bytes(bytes: Robj, type_name: Robj, is_logical: Robj) -> Robj {
    entry(|| {
        let (format, bytes) = (format(read(type_name), read(is_logical)), Object::from(bytes).bytes().to_vec());
        Ok(MatrixVector::at(format, bytes.len() / format.element.bytes(), Place::Stored(Rc::new(bytes))).into())
    })
}

#[extendr]
fn matrix_bytes(x: Robj) -> Robj {
    entry(|| matrix(x).bytes())
}

#[extendr]
fn matrix_values(x: Robj, attributes: Robj) -> Robj {
    entry(|| Ok(with_attributes(matrix(x).values()?, attributes)))
}

#[unsafe(export_name = "wrap__duplicate_matrix")]
extern "C" fn duplicate_matrix(x: Bare, attributes: Bare) -> Bare {
    entry(|| Ok(with_attributes(matrix(x).duplicate(), attributes)))
}

/// `NULL` for any other object.
#[unsafe(export_name = "wrap__describe_matrix")]
extern "C" fn describe_matrix(x: Bare) -> Bare {
    #[derive(Serialize)]
    struct Description {
        r#type: ElementType,
        /// Counted from 1.
        device: Option<usize>,
    }

    let number = |device| devices::number(Session::current(), device) as usize;
    let describe = |it: MatrixVector| Description { r#type: it.format.element, device: it.device().map(number) };
    entry(|| Ok(Object::written(&MatrixVector::within(&x.into()).map(describe))))
}

#[extendr]
fn fill_host_copy(x: Robj) -> Robj {
    entry(|| matrix(x).fill_host_copy().map(|()| Object::null()))
}

/// The device of `settings` serves a matrix that has none.
#[extendr]
fn send_matrix(x: Robj, settings: Robj) -> Robj {
    entry(|| {
        let (device, settings) = first_device(read(settings))?;
        matrix(x).send(device, &settings).map(|_| Object::null())
    })
}

/// Waits for users' kernels on its device. It takes any object.
#[extendr]
fn wait_for_matrix(x: Robj) -> Robj {
    entry(|| {
        let device = MatrixVector::within(&x.into()).and_then(|matrix| matrix.device());
        device.filter(|&device| is_busy(device)).map(|device| on_device(device, |it| it.settle())).transpose()?;
        Ok(Object::null())
    })
}

#[extendr]
fn discard_edits(x: Robj) -> Robj {
    entry(|| {
        let matrix = matrix(x);
        if matrix.is_edited() {
            matrix.copy.set(HostCopy::Stale);
        }
        Ok(Object::null())
    })
}

/// The values as a matrix of this type would give them back.
#[extendr]
fn round_to_type(values: Robj, type_name: Robj, is_logical: Robj) -> Robj {
    entry(|| {
        let (values, format) = (Object::from(values), format(read(type_name), read(is_logical)));
        let bytes = format.encode(values.as_input(), 0..values.len()).map_err(Error::Misfit)?;
        let mut rounded = Object::vector(r_type(format), values.len());
        format.decode(&bytes, &mut rounded.as_output(), 0);
        Ok(rounded)
    })
}

#[derive(Deserialize)]
struct KernelCall {
    source: String,
    flags: String,
    name: String,
    threads: usize,
    group_size: usize,
}

#[extendr]
fn run_kernel(call: Robj, matrices: Robj, settings: Robj) -> Robj {
    entry(|| {
        let KernelCall { ref source, ref flags, ref name, threads, group_size } = read(call);
        let (device, settings) = first_device(read(settings))?;
        let matrices: Vec<_> = Object::from(matrices).elements().map(matrix).collect();
        // Apart from the next step, so that a matrix that is passed twice stays one buffer.
        matrices.iter().try_for_each(|matrix| matrix.unshare(device, &settings))?;
        let sent = matrices.iter().map(|matrix| matrix.send(device, &settings)).collect::<Result<Vec<_>, _>>()?;
        let arguments = &sent.iter().map(|(resident, _)| &**resident).collect::<Vec<_>>();
        on_device(device, |device| device.launch(&UserKernel { source, flags, name, arguments, threads, group_size }))?;
        Ok(Object::null())
    })
}

/// Counted from 1.
#[extendr]
fn chosen_devices(settings: Robj) -> Robj {
    entry(|| {
        let devices = devices::for_residents(Session::current(), &read(settings))?;
        let numbers: Vec<_> =
            devices.iter().map(|device| devices::number(Session::current(), device.id) as i32).collect();
        Ok(Object::from_integers(Type::INTSXP, numbers.into_iter()))
    })
}

#[extendr]
fn device_usage() -> Robj {
    /// The first three have an element for each device that is open.
    #[derive(Serialize)]
    struct Usage {
        device: Vec<f64>,
        resident_bytes: Vec<u64>,
        is_busy: Vec<bool>,
        /// This also counts the buffers of calls.
        live_bytes: u64,
    }

    entry(|| {
        let usage = Session::current().runtime()?.usage();
        let (resident_bytes, is_busy) = usage.iter().map(|(_, one)| (one.resident_bytes, one.is_busy)).unzip();
        let device = usage.iter().map(|it| devices::number(Session::current(), it.0)).collect();
        Ok(Object::written(&Usage { device, resident_bytes, is_busy, live_bytes: runtime::live_device_bytes() }))
    })
}
