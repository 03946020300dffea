# Builds Limpid with Visual Studio 2022, tests it, and makes its installer in dist\.
# Needs micromamba on the PATH, which installs all else into .env\. See docs\development\windows.md.
param(
    # Leaves out the tests that open the window, which need OpenGL 3.2.
    [switch] $NoDisplay
)
$ErrorActionPreference = 'Stop'

function Invoke-Program {
    $program, $rest = $args
    & $program $rest
    if ($LASTEXITCODE -ne 0) { throw "$program failed with status $LASTEXITCODE." }
}

function Install-Environment {
    $action = if (Test-Path .env\conda-meta) { 'install' } else { 'create' }
    Invoke-Program micromamba $action --yes --prefix "$PWD\.env" --file environment.yml
}

# CUDA 13.0 accepts no later Visual Studio.
function Enter-VisualStudio {
    $vswhere = "${env:ProgramFiles(x86)}\Microsoft Visual Studio\Installer\vswhere.exe"
    $folder = if (Test-Path $vswhere) {
        & $vswhere -latest -version '[17.0,18.0)' -products '*' -property installationPath `
            -requires Microsoft.VisualStudio.Component.VC.Tools.x86.x64
    }
    if (-not $folder) {
        throw 'Install Visual Studio 2022, or its Build Tools, with "Desktop development with C++".'
    }
    & "$folder\Common7\Tools\Launch-VsDevShell.ps1" -Arch amd64 -HostArch amd64 -SkipAutomaticLocation
}

Push-Location "$PSScriptRoot\..\.."
try {
    Enter-VisualStudio
    Install-Environment
    $tools = "$PWD\.env\Library\bin"
    $leftOut = if ($NoDisplay) { '--label-exclude', 'display' } else { @() }
    Invoke-Program "$tools\cmake" --preset msvc
    Invoke-Program "$tools\cmake" --build --preset msvc
    Invoke-Program "$tools\ctest" --preset msvc @leftOut
    Invoke-Program "$tools\cpack" --preset msvc
} finally {
    Pop-Location
}
