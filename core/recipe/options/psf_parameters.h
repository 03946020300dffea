#pragma once

// The parameters of PsfModelSettings, declared as in parameters.h.

#include <array>

#include "core/options/parameter.h"
#include "core/psf/dyes.h"
#include "core/psf/optics.h"

namespace limpid::parameters {

/// One of the numbers in Optics, which may differ from channel to channel.
struct Quantity : Number {
  std::string_view noun;  ///< For sentences.
  ChannelValues PsfModelSettings::* given = nullptr;
  double Optics::* value = nullptr;
  std::span<const Medium> media;  ///< Names that may stand for a number.
};

inline constexpr Choice<Modality, 5> kModel{
    {"model", "The kind of microscope, for a generated PSF."},
    {"widefield", "confocal", "spinning-disk", "two-photon", "light-sheet"}};
inline constexpr Choice<Diffraction, 2> kDiffraction{
    {"diffraction", "Vectorial includes polarisation, which widens the PSF at a high NA."},
    {"vectorial", "scalar"}};

inline constexpr Quantity kAperture{{{"na", "The objective's numerical aperture."}, 0.01, 1.7},
                                    "NA",
                                    &PsfModelSettings::numericalAperture,
                                    &Optics::numericalAperture};
inline constexpr Quantity kImmersionIndex{
    {{"immersion-index", "The refractive index of the objective's immersion medium."}, 1, 2},
    "immersion index",
    &PsfModelSettings::immersionIndex,
    &Optics::immersionIndex,
    kImmersionMedia};
inline constexpr Quantity kSampleIndex{
    {{"sample-index", "The refractive index of the sample, or of its mounting medium."}, 1, 2},
    "sample index",
    &PsfModelSettings::sampleIndex,
    &Optics::sampleIndex,
    kMountingMedia};
inline constexpr Quantity kDepth{
    {{"depth",
      "Micrometres from the coverslip to the middle plane; it matters if the two indices differ."},
     0,
     2000,
     " um"},
    "depth",
    &PsfModelSettings::depth,
    &Optics::depth};
inline constexpr Quantity kEmission{
    {{"emission", "The wavelength of the fluorescence, in nanometres."}, 200, 2500, " nm"},
    "emission",
    &PsfModelSettings::emission,
    &Optics::emission,
    kDyeEmissions};
inline constexpr Quantity kExcitation{
    {{"excitation", "The wavelength of the laser, in nanometres."}, 200, 2500, " nm"},
    "excitation",
    &PsfModelSettings::excitation,
    &Optics::excitation};
inline constexpr Quantity kPinhole{
    {{"pinhole", "The pinhole's diameter, in Airy units of the emission."}, 0.05, 20, " AU"},
    "pinhole",
    &PsfModelSettings::pinhole,
    &Optics::pinhole};
inline constexpr Quantity kPinholeSpacing{
    {{"pinhole-spacing", "The distance between a spinning disk's pinholes, in their diameters."},
     2,
     30,
     " diameters"},
    "pinhole spacing",
    &PsfModelSettings::pinholeSpacing,
    &Optics::pinholeSpacing};
inline constexpr Quantity kSheetThickness{
    {{"sheet-thickness", "The light sheet's thickness at half its peak, in micrometres."},
     0.1,
     100,
     " um"},
    "sheet thickness",
    &PsfModelSettings::sheetThickness,
    &Optics::sheetThickness};
inline constexpr Quantity kCoverslip{
    {{"coverslip", "The coverslip's thickness in micrometres, or 0 for none."}, 0, 2000, " um", 10},
    "coverslip",
    &PsfModelSettings::coverslip,
    &Optics::coverslip};
inline constexpr Quantity kDesignCoverslip{
    {{"design-coverslip",
      "The thickness that the objective or its collar corrects for, in micrometres."},
     0,
     2000,
     " um",
     10},
    "corrected for",
    &PsfModelSettings::designCoverslip,
    &Optics::designCoverslip};
inline constexpr Quantity kCoverslipIndex{
    {{"coverslip-index", "The refractive index of the coverslip."}, 1.3, 2},
    "coverslip index",
    &PsfModelSettings::coverslipIndex,
    &Optics::coverslipIndex};

inline constexpr Quantity kEffectiveAperture{
    {{"effective-na",
      "The part of the NA that carries light. Real objectives often reach less than their label."},
     0.01,
     1.7},
    "effective NA",
    &PsfModelSettings::effectiveAperture,
    &Optics::effectiveAperture};

inline constexpr Quantity kSpherical{
    {{"spherical", "Spherical aberration of the objective, in micrometres RMS."}, -0.2, 0.2, " um"},
    "spherical aberration",
    &PsfModelSettings::spherical,
    &Optics::spherical};

inline constexpr Quantity kAstigmatism{
    {{"astigmatism", "Astigmatism along X and Y, in micrometres RMS."}, -0.2, 0.2, " um"},
    "astigmatism",
    &PsfModelSettings::astigmatism,
    &Optics::astigmatism};

inline constexpr Quantity kObliqueAstigmatism{
    {{"oblique-astigmatism", "Astigmatism along the diagonals, in micrometres RMS."},
     -0.2,
     0.2,
     " um"},
    "oblique astigmatism",
    &PsfModelSettings::obliqueAstigmatism,
    &Optics::obliqueAstigmatism};

inline constexpr Quantity kComaX{
    {{"coma-x", "Coma along X, in micrometres RMS."}, -0.2, 0.2, " um"},
    "coma in X",
    &PsfModelSettings::comaX,
    &Optics::comaX};

inline constexpr Quantity kComaY{
    {{"coma-y", "Coma along Y, in micrometres RMS."}, -0.2, 0.2, " um"},
    "coma in Y",
    &PsfModelSettings::comaY,
    &Optics::comaY};

inline constexpr Quantity kPsfBlur{
    {{"psf-blur", "The sigma of a Gaussian that blurs the model further, in micrometres."},
     0,
     5,
     " um"},
    "extra blur",
    &PsfModelSettings::blur,
    &Optics::blur};

inline constexpr Quantity kHazeReach{{{"haze-reach",
                                       "Micrometres from the focus at which haze ends, as in a "
                                       "narrowly lit field; 0 if it does not."},
                                      0,
                                      1000,
                                      " um"},
                                     "haze reach",
                                     &PsfModelSettings::hazeReach,
                                     &Optics::hazeReach};

/// Those of a real objective. A model is perfect without them.
inline constexpr std::array kFlaws{
    &kEffectiveAperture, &kSpherical, &kAstigmatism, &kObliqueAstigmatism, &kComaX, &kComaY,
    &kPsfBlur,           &kHazeReach};

inline constexpr std::array kQuantities{&kAperture,
                                        &kImmersionIndex,
                                        &kSampleIndex,
                                        &kDepth,
                                        &kEmission,
                                        &kExcitation,
                                        &kPinhole,
                                        &kPinholeSpacing,
                                        &kSheetThickness,
                                        &kCoverslip,
                                        &kDesignCoverslip,
                                        &kCoverslipIndex,
                                        &kEffectiveAperture,
                                        &kSpherical,
                                        &kAstigmatism,
                                        &kObliqueAstigmatism,
                                        &kComaX,
                                        &kComaY,
                                        &kPsfBlur,
                                        &kHazeReach};

inline constexpr Parameter kFlipZ{
    "flip-z", "Later planes lie nearer to the coverslip, not deeper in the sample."};
inline constexpr Parameter kFollowDepth{
    "follow-depth", "Each plane has the PSF of its own depth, if the two indices differ."};

inline constexpr Parameter kFitPsf{
    "fit-psf", "Fit to the stack what is not stated of the PSF. On whenever Auto runs."};

inline constexpr Parameter kFittedPsf{
    "fitted-psf",
    "A value that a fit has found, as a result's recipe holds "
    "it. What you give goes first, and so does what the file states, but for its direction."};

inline constexpr Parameter kBeadFit{"bead-fit",
                                    "The same for an aberration that was fitted to beads."};

inline constexpr Number kPsfSize{
    {"psf-size",
     "The size in voxels of a generated or distilled PSF; it follows the light if absent."},
    1,
    4096};
inline constexpr Parameter kPsfBeads{
    "psf-beads", "The PSF files are fields of beads, which are found, aligned and averaged."};
inline constexpr Number kBeadDiameter{
    {"bead-diameter", "The beads' diameter in micrometres, whose blur is taken out of the PSF."},
    0,
    10,
    " um",
    0.01};

}  // namespace limpid::parameters
