#pragma once

// Each parameter's name, range and help, for recipe files, the command line and the window alike.
// The defaults are those of a default-constructed Recipe.

#include "core/options/parameter.h"
#include "core/recipe/recipe.h"

namespace limpid::parameters {

inline constexpr Parameter kPsf{
    "psf", "The microscope's image of a point: one file for all channels, or one for each."};
inline constexpr Parameter kPsfAsIs{
    "psf-as-is", "Only normalise the PSF: no offset removal, centring, resampling or trimming."};
inline constexpr Number kIterations{
    {"iterations", "More iterations sharpen more, until they begin to amplify noise."}, 1, 100000};
inline constexpr Parameter kTotalVariation{
    "tv", "Total variation: smooths noise and keeps edges. Useful weights are 0.0001 to 0.03."};
inline constexpr Number kWeight{
    {"weight", "How strongly noise is smoothed; dimmer data need more."}, 0, 1e6};
inline constexpr Choice<Acceleration, 4> kAcceleration{
    {"acceleration",
     "Takes longer steps, so that fewer iterations reach the same sharpness. Preconditioned needs "
     "a third as many on widefield stacks."},
    {"momentum", "preconditioned", "biggs", "none"}};
inline constexpr Number kLift{
    {"lift",
     "Keeps dark voxels at this share of the mean light, so that long runs leave no specks."},
    0,
    0.1};
inline constexpr Choice<Boundary, 2> kBoundary{
    {"boundary", "Open lets the sample go on outside the stack; periodic joins opposite faces."},
    {"open", "periodic"}};
inline constexpr Choice<BackProjector, 3> kBackProjector{
    {"back-projector",
     "The Wiener kinds sharpen bright confocal or light-sheet data in 1 to 3 iterations."},
    {"adjoint", "butterworth", "masked-wiener"}};
inline constexpr Choice<MethodKind, 3> kMethod{
    {"method", "Deconvolving needs a PSF; denoising and the other steps do not."},
    {"deconvolve", "denoise", "none"}};
inline constexpr Number kDenoiseStep{
    {"step", "How far each iteration of denoising moves the voxels, as a share of the noise."},
    0,
    100};
inline constexpr Number kForChannel{{"for-channel",
                                     "The solver's flags after it hold for this channel alone, "
                                     "from 1. With --method none it is left alone."},
                                    1,
                                    1e6};

inline constexpr Number kVoxelSize{
    {"voxel-size", "The stack's voxel size in micrometres; overrides the file."},
    0.001,
    10'000,
    " um"};
inline constexpr Parameter kRegion{"region",
                                   "Compute only this part, with enough surroundings to match the "
                                   "whole result. In voxels from 0, ends exclusive."};

inline constexpr Choice<PsfGeometry, 2> kPsfGeometry{
    {"psf-geometry",
     "When deskewing: whether the PSF's file was recorded along the detection axis, or scanned as "
     "the stack was."},
    {"straight", "sheared"}};

inline constexpr Number kBackground{
    {"background", "Counts that the camera records without light; too much erases dim signal."},
    -1e30,
    1e30};
inline constexpr Number kNoiseFloor{
    {"noise-floor", "The counts of light that would be as noisy as the background is."}, 0, 1e30};
inline constexpr Number kGain{{"gain", "The camera's counts for each photon."}, 1e-12, 1e12};

inline constexpr Parameter kFollowOffset{
    "follow-offset", "Measure the background at each time point that has an empty area."};
inline constexpr Parameter kSkipFill{
    "skip-fill", "Leave out the fill of deskewing, stitching, padding and dropped planes."};
inline constexpr Parameter kSkipSaturated{"skip-saturated",
                                          "Infer saturated voxels from their surroundings."};
inline constexpr Parameter kSkipHotPixels{
    "skip-hot-pixels", "Leave out pixels that are too bright in every plane and time point."};
inline constexpr Parameter kDeflicker{
    "deflicker", "Divide out the lamp's flicker between the planes of a widefield stack."};
inline constexpr Parameter kScaleToWholePsf{
    "scale-to-whole-psf", "Keep brightness the same when the PSF is cut to fit a small stack."};

inline constexpr Number kSeries{
    {"series", "Which image or stage position of the file, from 1."}, 1, 1e7};
inline constexpr Number kLevel{{"level", "Which level of a pyramid; 0 is full size."}, 0, 100};
inline constexpr Parameter kPlaneAxes{
    "axes",
    "What the file's planes are, slowest axis first. TZC renames its axes, and T,Z30,C2 divides "
    "its planes anew."};
inline constexpr Parameter kNames{
    "names",
    "Which files of a folder, and what their names say: {t} time, {z} plane, {c} channel, {s} "
    "series, * anything."};
inline constexpr Parameter kPlain{
    "plain", "Read only the pages of this one TIFF file, and ignore its metadata."};
inline constexpr Parameter kTiles{
    "mosaic-tiles", "Take each tile of a CZI mosaic as a series, and do not paste them together."};

inline constexpr Parameter kCompress{"compress", "Compress the file without loss."};
inline constexpr Parameter kUInt16{
    "uint16", "Store 16-bit integers, with one recorded scale for all channels and time points."};

inline constexpr Number kSeed{
    {"seed", "Decides which pixels are held out; the same seed gives the same answer."},
    0,
    2147483647};

// These are of a run, and no part of its recipe.
inline constexpr Parameter kRecipe{
    "recipe", "A saved recipe, or an earlier result. Other settings override it."};
inline constexpr Parameter kMicroscope{"microscope",
                                       "A saved microscope, or its .json file. It overrides the "
                                       "recipe, and other settings override it."};
inline constexpr Parameter kAuto{
    "auto",
    "Fit the PSF and choose the iterations and regularisers afresh, whatever the recipe has."};
inline constexpr Parameter kReport{
    "report", "Check the result, and write a page with a verdict, pictures and measurements."};
inline constexpr Parameter kDevices{"device",
                                    "Default: auto, which is every GPU or else the CPU. Several "
                                    "may be listed, as in cuda:0,cuda:2."};
inline constexpr Parameter kMemory{
    "memory", "The most that the job may use there, such as 512M or 8G. Larger volumes are tiled."};
inline constexpr Number kThreads{{"threads", "Default: one for each CPU core."}, 1, 4096};
inline constexpr Parameter kShowsBeads{
    "beads", "Whether the stack shows beads. Without this or their diameter, Limpid looks."};

}  // namespace limpid::parameters
