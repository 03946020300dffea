# cmake -P check_installer.cmake: installs, runs, upgrades and uninstalls the installer in dist/,
# as the current user or under Wine. It removes that user's Limpid settings.
cmake_minimum_required(VERSION 3.25)

cmake_path(GET CMAKE_CURRENT_LIST_DIR PARENT_PATH root)
cmake_path(GET root PARENT_PATH root)
file(GLOB installers ${root}/dist/limpid-*-windows-*.exe)
list(POP_BACK installers installer)
set(scratch ${root}/build-installer-check)
set(folder "${scratch}/Größe_顕微鏡")
set(uninstall_key [[HKCU\Software\Microsoft\Windows\CurrentVersion\Uninstall\Limpid]])
file(REMOVE_RECURSE ${scratch})
file(MAKE_DIRECTORY ${scratch})

# Nothing but Windows may supply a library.
if(CMAKE_HOST_WIN32)
  set(ENV{PATH} "$ENV{SystemRoot}\\System32")
  cmake_path(NATIVE_PATH folder native_folder)
  file(TO_CMAKE_PATH "$ENV{USERPROFILE}/AppData" user)
else()
  set(wine wine)
  unset(ENV{WINEPATH})
  string(REPLACE / \\ native_folder Z:${folder})
  file(GLOB user $ENV{WINEPREFIX}/drive_c/users/*/AppData)
endif()

set(ENV{QT_COMMAND_LINE_PARSER_NO_GUI_MESSAGE_BOXES} 1)
set(ENV{WINEQT_COMMAND_LINE_PARSER_NO_GUI_MESSAGE_BOXES} 1)  # Wine hides Qt's own variables.

function(run)
  execute_process(COMMAND ${wine} ${ARGV} WORKING_DIRECTORY ${scratch} TIMEOUT 300
    OUTPUT_VARIABLE printed OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  set(printed "${printed}" PARENT_SCOPE)
endfunction()

function(require what)
  if(NOT (${ARGN}))
    message(FATAL_ERROR "Not so: ${what}")
  endif()
  message(STATUS "${what}")
endfunction()

# Sets `entries` to what the registry and the Start menu say of Limpid and of TIFF files.
function(read_entries)
  foreach(key ${uninstall_key} [[HKCU\Software\Classes\Limpid.Stack]] [[HKCU\Software\Classes\.tif]])
    execute_process(COMMAND ${wine} reg query ${key} /s OUTPUT_VARIABLE values ERROR_QUIET)
    string(APPEND all "${values}")
  endforeach()
  file(GLOB shortcuts "${user}/Roaming/Microsoft/Windows/Start Menu/Programs/Limpid*")
  set(entries "${all}${shortcuts}" PARENT_SCOPE)
endfunction()

read_entries()
set(entries_before "${entries}")
require("Limpid is not installed yet." NOT entries MATCHES Limpid)

run(${installer} /S /D=${native_folder})
read_entries()
require("It is among the installed apps." entries MATCHES DisplayVersion)
require("It is offered for TIFF files." entries MATCHES "OpenWithProgids.*Limpid.Stack")
require("It is in the Start menu." entries MATCHES Limpid.lnk)

run(${folder}/bin/limpid.exe psf generate --model widefield --na 1.4 --immersion-index oil
  --emission 520 --voxel-size 0.1,0.1,0.3 --size 32,32,16 -o 点.tif)
run(${folder}/bin/limpid.exe deconvolve 点.tif --psf 点.tif --iterations 3 -o Schärfe.tif)
require("The command line deconvolves." EXISTS ${scratch}/Schärfe.tif)
run(${folder}/bin/limpid.exe devices)
require("No library is missing." NOT printed MATCHES "does not load")
run(${folder}/bin/cudaDecon.exe --help)
require("cudaDecon answers." printed MATCHES otf-file)
run(${folder}/bin/limpid-gui.exe --version)
require("The window's program starts." printed MATCHES Limpid)

set(settings "${user}/Local/Limpid/settings.json")
file(WRITE ${settings} "{}")
file(WRITE ${folder}/mine.txt "")
run(${installer} /S)
run(${folder}/bin/limpid.exe --version)
require("An upgrade keeps the folder and the settings." EXISTS ${settings})

# The uninstaller hands its work to a copy of itself, and returns.
run(${folder}/Uninstall.exe /S)
foreach(second RANGE 120)
  if(EXISTS "${user}/Local/Limpid")
    execute_process(COMMAND ${CMAKE_COMMAND} -E sleep 1)
  endif()
endforeach()
file(GLOB left RELATIVE ${folder} ${folder}/*)
require("Uninstalling leaves only the user's own file." left STREQUAL mine.txt)
require("It removes the settings." NOT EXISTS "${user}/Local/Limpid")
read_entries()
require("It restores the registry and the Start menu." entries STREQUAL entries_before)
file(REMOVE_RECURSE ${scratch})
