//! The entry points for resident values and users' kernels. R has checked their arguments.

use super::memory::{allocating, is_busy, on_device};
use super::{HostCopy, Place, r_type};
use crate::fault::Fault;
use crate::r::{Bare, MatrixVector, Object, Type};
use crate::session::Session;
use crate::settings::{Settings, runtime};
use crate::{count, entry};
use compiler::launch::Element;
use runtime::{ElementType, Error, Format, UserKernel};
use std::rc::Rc;

fn format(type_name: Bare, is_logical: bool) -> Format {
    let name = Object::from(type_name).string(0).unwrap_or_default();
    let element = ElementType::named(&name).expect("R knows the types");
    Format { element, is_logical: is_logical && element.widened() == Element::Integer }
}

fn matrix(object: impl Into<Object>) -> MatrixVector {
    MatrixVector::within(&object.into()).expect("R passes a gpuMatrix")
}

/// `attributes` is a named list, in the order that R must set them.
fn with_attributes(vector: impl Into<Object>, attributes: Bare) -> Object {
    let (mut vector, attributes) = (vector.into(), Object::from(attributes));
    for (name, value) in attributes.attribute("names").strings().flatten().zip(attributes.elements()) {
        vector.set_attribute(&Object::symbol(&name), &value);
    }
    vector
}

fn first_device(settings: Bare) -> Result<(usize, runtime::Settings), Fault> {
    let settings = Settings::read(&settings.into());
    Ok((settings.devices(Session::current())?[0].index, settings.runtime))
}

#[unsafe(export_name = "wrap__upload_matrix")]
extern "C" fn upload_matrix(values: Bare, type_name: Bare, attributes: Bare, settings: Bare) -> Bare {
    entry(|| {
        let (values, (device, settings)) = (Object::from(values), first_device(settings)?);
        let (format, values) = (format(type_name, values.type_of() == Type::LGLSXP), values.as_input());
        let resident = allocating(device, &settings, |device| device.upload(format, values))?;
        Ok(with_attributes(MatrixVector::of(resident), attributes))
    })
}

#[unsafe(export_name = "wrap__zero_matrix")]
extern "C" fn zero_matrix(length: Bare, type_name: Bare, attributes: Bare, settings: Bare) -> Bare {
    entry(|| {
        let (format, len, (device, settings)) = (format(type_name, false), count(length), first_device(settings)?);
        let resident = allocating(device, &settings, |device| device.zeros(format, len as usize))?;
        Ok(with_attributes(MatrixVector::of(resident), attributes))
    })
}

/// Touches no device.
#[unsafe(export_name = "wrap__matrix_from_bytes")]
extern "C" fn matrix_from_bytes(bytes: Bare, type_name: Bare, is_logical: Bare) -> Bare {
    entry(|| {
        let (format, bytes) = (format(type_name, count(is_logical) != 0), Object::from(bytes).bytes().to_vec());
        Ok(MatrixVector::at(format, bytes.len() / format.element.bytes(), Place::Stored(Rc::new(bytes))).into())
    })
}

#[unsafe(export_name = "wrap__matrix_bytes")]
extern "C" fn matrix_bytes(x: Bare) -> Bare {
    entry(|| matrix(x).bytes())
}

#[unsafe(export_name = "wrap__matrix_values")]
extern "C" fn matrix_values(x: Bare, attributes: Bare) -> Bare {
    entry(|| Ok(with_attributes(matrix(x).values()?, attributes)))
}

#[unsafe(export_name = "wrap__duplicate_matrix")]
extern "C" fn duplicate_matrix(x: Bare, attributes: Bare) -> Bare {
    entry(|| Ok(with_attributes(matrix(x).duplicate(), attributes)))
}

/// `NULL` for any other object.
#[unsafe(export_name = "wrap__describe_matrix")]
extern "C" fn describe_matrix(x: Bare) -> Bare {
    entry(|| {
        let describe = |matrix: MatrixVector| {
            let device = matrix.device().map(|device| (device + 1) as f64);
            Object::record(&[("type", matrix.format.element.name().into()), ("device", device.into())])
        };
        Ok(MatrixVector::within(&x.into()).map(describe).into())
    })
}

#[unsafe(export_name = "wrap__fill_host_copy")]
extern "C" fn fill_host_copy(x: Bare) -> Bare {
    entry(|| matrix(x).fill_host_copy().map(|()| Object::null()))
}

/// The device of `settings` serves a matrix that has none.
#[unsafe(export_name = "wrap__send_matrix")]
extern "C" fn send_matrix(x: Bare, settings: Bare) -> Bare {
    entry(|| {
        let (device, settings) = first_device(settings)?;
        matrix(x).send(device, &settings).map(|_| Object::null())
    })
}

/// Waits for users' kernels on its device. It takes any object.
#[unsafe(export_name = "wrap__wait_for_matrix")]
extern "C" fn wait_for_matrix(x: Bare) -> Bare {
    entry(|| {
        let device = MatrixVector::within(&x.into()).and_then(|matrix| matrix.device());
        device.filter(|&device| is_busy(device)).map(|device| on_device(device, |it| it.settle())).transpose()?;
        Ok(Object::null())
    })
}

#[unsafe(export_name = "wrap__discard_edits")]
extern "C" fn discard_edits(x: Bare) -> Bare {
    entry(|| {
        let matrix = matrix(x);
        if matrix.is_edited() {
            matrix.copy.set(HostCopy::Stale);
        }
        Ok(Object::null())
    })
}

/// The values as a matrix of this type would give them back.
#[unsafe(export_name = "wrap__round_to_type")]
extern "C" fn round_to_type(values: Bare, type_name: Bare, is_logical: Bare) -> Bare {
    entry(|| {
        let (values, format) = (Object::from(values), format(type_name, count(is_logical) != 0));
        let bytes = format.encode(values.as_input(), 0..values.len()).map_err(Error::Misfit)?;
        let mut rounded = Object::vector(r_type(format), values.len());
        format.decode(&bytes, &mut rounded.as_output(), 0);
        Ok(rounded)
    })
}

/// `texts` are the source, the flags and the kernel's name; `sizes` the threads in all and in a group.
#[unsafe(export_name = "wrap__run_kernel")]
extern "C" fn run_kernel(texts: Bare, sizes: Bare, matrices: Bare, settings: Bare) -> Bare {
    entry(|| {
        let (texts, sizes, (device, settings)) = (Object::from(texts), Object::from(sizes), first_device(settings)?);
        let [source, flags, name] = &[0, 1, 2].map(|index| texts.string(index).unwrap_or_default());
        let [threads, group_size] = [0, 1].map(|index| sizes.number(index) as usize);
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
#[unsafe(export_name = "wrap__chosen_devices")]
extern "C" fn chosen_devices(settings: Bare) -> Bare {
    entry(|| {
        let devices = Settings::read(&settings.into()).devices(Session::current())?;
        Ok(Object::from_integers(Type::INTSXP, devices.iter().map(|device| device.index as i32 + 1)))
    })
}

/// The first two have an element for each device, once any is open. `live_bytes` also counts the buffers of calls.
#[unsafe(export_name = "wrap__device_usage")]
extern "C" fn device_usage() -> Bare {
    entry(|| {
        let usage = runtime(Session::current())?.usage();
        Ok(Object::record(&[
            ("resident_bytes", Object::from_doubles(usage.iter().map(|one| one.resident_bytes as f64))),
            ("is_busy", Object::from_integers(Type::LGLSXP, usage.iter().map(|one| one.is_busy.into()))),
            ("live_bytes", (runtime::live_device_bytes() as f64).into()),
        ]))
    })
}
