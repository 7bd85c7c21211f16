// Copyright (c) Acme Corporation
// SPDX-License-Identifier: Apache-2.0
//
// Written by hand: the macros that all of Acme's headers use.

#ifndef ACME_CONFIG_H
#define ACME_CONFIG_H

#ifdef __CUDACC_RTC__ // NVRTC has no standard library
using int16_t = short;
using int32_t = int;
using int64_t = long long;
using uint16_t = unsigned short;
using uint32_t = unsigned;
using uint64_t = unsigned long long;
#else
#include <stdint.h>
#endif

#define ACME_DEVICE __device__ __forceinline__

#define ACME_BEGIN_NAMESPACE_PTX namespace acme { inline namespace v1 { namespace ptx {
#define ACME_END_NAMESPACE_PTX }}}

// Stops the build if a kernel reaches it, and only then. A quoted string is no PTX, so ptxas prints it in an error.
#define ACME_REFUSE(why) asm volatile("\"" why "\";")

#endif // ACME_CONFIG_H
