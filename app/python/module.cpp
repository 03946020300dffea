// limpid._core: what the Python package is written on.

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/unique_ptr.h>
#include <nanobind/stl/vector.h>

#include "app/python/jobs.h"
#include "core/base/controls.h"
#include "core/base/errors.h"
#include "core/base/mapped.h"
#include "core/base/parallel.h"
#include "core/base/text.h"
#include "core/engine/devices.h"
#include "core/io/info_json.h"
#include "core/io/lent_stack.h"
#include "core/io/stack_limits.h"

namespace limpid::python {
namespace {

namespace nb = nanobind;
using Path = std::filesystem::path;
using WithoutGil = nb::call_guard<nb::gil_scoped_release>;

/// Owns its source on this side alone, so that no thread needs the GIL to let go of it.
struct Stack {
  SharedSource source;
  std::vector<Note> notesOnOpening;

  std::shared_ptr<ArrayStack> array() const {
    return std::dynamic_pointer_cast<ArrayStack>(source);
  }
};

struct JobHandle {
  std::shared_ptr<Job> job;
};

/// What a DLPack capsule holds.
struct Tensor {
  nb::ndarray<nb::ro> array;
};

/// A file's name need not be UTF-8.
nb::str textOf(const std::string& text) {
  return nb::steal<nb::str>(
      PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "backslashreplace"));
}

std::vector<std::pair<nb::str, bool>> toPython(const std::vector<Note>& notes) {
  return mapped(notes, [](const Note& note) { return std::pair(textOf(note.text), note.warning); });
}

template <class Failure>
void raiseAs(PyObject* type) {
  nb::register_exception_translator(
      [](const std::exception_ptr& thrown, void* raised) {
        try {
          std::rethrow_exception(thrown);
        } catch (const Failure& failure) {
          PyErr_SetObject(static_cast<PyObject*>(raised), textOf(failure.what()).ptr());
        }
      },
      type);
}

void bindErrors() {
  // The last that fits is taken.
  raiseAs<Error>(PyExc_RuntimeError);
  raiseAs<UsageError>(PyExc_ValueError);
  raiseAs<OutOfMemory>(PyExc_MemoryError);
  nameControlsWith([](std::string_view key) {
    std::string keyword(key == "voxel-size" ? "spacing" : key);
    std::ranges::replace(keyword, '-', '_');
    return keyword + '=';
  });
}

void readBox(const Stack& stack, std::int64_t time, std::int64_t channel,
             std::array<std::int64_t, 3> corner,
             const nb::ndarray<nb::ndim<3>, nb::c_contig, nb::device::cpu>& to) {
  const auto side = [&](int axis) { return static_cast<std::int64_t>(to.shape(axis)); };
  const Box box{{corner[2], corner[1], corner[0]}, {side(2), side(1), side(0)}};
  const std::span bytes(static_cast<std::byte*>(to.data()), to.nbytes());
  const nb::gil_scoped_release released;
  requireReadable(stack.source->info(), {time, channel}, box, bytes);
  const std::size_t plane = bytes.size() / box.extent.z;
  parallelFor(box.extent.z, [&](std::int64_t z) {
    stack.source->read({time, channel}, sliceOf(box, 2, box.origin.z + z),
                       bytes.subspan(z * plane, plane));
  });
}

void bindStacks(nb::module_& core) {
  using Five = std::array<std::int64_t, 5>;
  nb::class_<Stack>(core, "Stack")
      .def(
          "__init__",
          [](Stack* self, std::uintptr_t address, Five shape, Five strides, std::string type,
             std::optional<int> gpu, std::string_view metadata) {
            new (self) Stack{std::make_shared<ArrayStack>(
                ArrayLayout{address, shape, strides, std::move(type), gpu}, metadata)};
          },
          nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), nb::arg())
      .def("describe",
           [](const Stack& self) {
             return infoToJson(self.source->info(), contentsOf(*self.source));
           })
      .def("provenance", [](const Stack& self) { return self.source->info().provenance; })
      .def("sample_type",
           [](const Stack& self) { return sampleTypeName(self.source->info().type); })
      .def("notes", [](const Stack& self) { return toPython(self.notesOnOpening); })
      .def("read", readBox);
  nb::class_<LentStack>(core, "Loan")
      .def("__init__", [](LentStack* self, const Stack& stack,
                          std::string_view name) { new (self) LentStack(stack.source, name); })
      .def("path", &LentStack::path);
  nb::class_<Tensor>(core, "Tensor")
      .def("__init__",
           [](Tensor* self, nb::handle capsule) {
             new (self) Tensor{nb::cast<nb::ndarray<nb::ro>>(capsule)};
           })
      .def("address",
           [](const Tensor& self) { return reinterpret_cast<std::uintptr_t>(self.array.data()); })
      .def("strides", [](const Tensor& self) {
        return tabulated(static_cast<std::int64_t>(self.array.ndim()), [&](std::int64_t axis) {
          return self.array.stride(axis) * static_cast<std::int64_t>(self.array.itemsize());
        });
      });
}

void bindRequests(nb::module_& core) {
  core.def("flags", [](std::string_view command) {
    return mapped(flagsInPython(command), [](const OfferedFlag& offered) {
      const Flag& flag = offered.flag;
      return std::tuple(flag.name, offered.as, flag.help, flag.form,
                        flag.kind == Flag::Kind::Switch, flag.kind == Flag::Kind::Repeatable);
    });
  });
  core.def("channel_flags", [] {
    std::vector<std::string> names;
    for (const RecipeOption& option : channelOptions()) {
      std::ranges::transform(option.flags, std::back_inserter(names), &Flag::name);
    }
    return names;
  });
  nb::class_<Request>(core, "Request")
      .def(
          "__init__",
          [](Request* self, std::string command,
             const std::vector<std::pair<std::string, nb::bytes>>& flags,
             std::optional<std::string> json) {
            const GivenFlags given = mapped(flags, [](const auto& flag) {
              return GivenFlag{flag.first, {flag.second.c_str(), flag.second.size()}};
            });
            const nb::gil_scoped_release released;
            new (self) Request(std::move(command), given, std::move(json));
          },
          nb::arg(), nb::arg(), nb::arg().none())
      .def(
          "open",
          [](const Request& self, const Path& path) {
            const Reading reading = self.given.recipe().reading;
            Stack stack{openVolume(path, reading)};
            stack.notesOnOpening = stack.source->info().notes;
            if (const std::optional<Note> note = noteOnFirstVolume(*stack.source, reading)) {
              stack.notesOnOpening.push_back(*note);
            }
            return stack;
          },
          WithoutGil());
}

std::unique_ptr<Task> start(Task::Work work) {
  return std::make_unique<Task>(std::move(work));
}

void bindWork(nb::module_& core) {
  nb::class_<Task>(core, "Task")
      .def("wait", &Task::wait, WithoutGil())
      .def("stop", &Task::stop, WithoutGil())
      .def("fraction", &Task::fraction)
      .def("take_notes", [](Task& self) { return toPython(self.takeNotes()); })
      .def("result", [](Task& self) {
        const SharedSource made = self.result();
        return made ? std::optional(Stack{made}) : std::nullopt;
      });
  nb::class_<JobHandle>(core, "Job")
      .def(
          "__init__",
          [](JobHandle* self, const Request& request, const Stack& stack) {
            new (self) JobHandle{std::make_shared<Job>(request, stack.source)};
          },
          WithoutGil())
      .def("describe_result",
           [](const JobHandle& self, const Stack& stack) {
             return infoToJson(self.job->resultInfo(stack.source), {});
           })
      .def("files", [](const JobHandle& self) { return self.job->files(); })
      .def("run",
           [](const JobHandle& self, const Stack& to) { return start(self.job->run(to.array())); })
      .def("begin_series", [](const JobHandle& self) { return start(self.job->beginSeries()); })
      .def("series_record", [](const JobHandle& self) { return self.job->seriesRecord(); })
      .def("run_next", [](const JobHandle& self, const Stack& next, const Stack& to) {
        return start(self.job->runNext(next.source, to.array()));
      });
  core.def(
      "generate_psf",
      [](const Request& request, const Stack* like) {
        return start(generatePsf(request, like ? like->source : nullptr));
      },
      nb::arg(), nb::arg().none());
  core.def("extract_psf", [](const Request& request, const Path& beads) {
    return start(extractPsf(request, beads));
  });
  core.def("fit_psf", [](const Request& request, const Stack& stack) {
    return start(fitPsfTo(request, stack.source));
  });
  core.def("save", [](const Request& request, const Stack& stack, const Path& path,
                      const std::vector<Path>& inputs) {
    return start(saveStack(request, stack.source, path, inputs));
  });
}

void bindDevices(nb::module_& core) {
  core.def(
      "use_cuda_files",
      [](const Path& module, const std::optional<Path>& cufft) {
        useCudaFiles(module, cufft.value_or(""));
      },
      nb::arg(), nb::arg().none());
  core.def(
      "devices",
      [] {
        const Devices found = findDevices();
        return std::pair(
            mapped(found.backends,
                   [](const auto& each) { return std::pair(each->id(), each->name()); }),
            found.whyNoGpu);
      },
      WithoutGil());
}

}  // namespace
}  // namespace limpid::python

NB_MODULE(_core, core) {
  using namespace limpid::python;
  // Daemon threads and notebooks keep objects past the end, which is no fault.
  nanobind::set_leak_warnings(false);
  core.attr("version") = LIMPID_VERSION;
  bindErrors();
  bindStacks(core);
  bindRequests(core);
  bindWork(core);
  bindDevices(core);
}
