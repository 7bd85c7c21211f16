// Copyright (c) Acme Corporation
// SPDX-License-Identifier: Apache-2.0
//
// Written by hand: the macros that all of Acme's headers use.

#ifndef ACME_CONFIG_H
#define ACME_CONFIG_H

#include <stdint.h>

#define ACME_DEVICE __device__ __forceinline__

#define ACME_BEGIN_NAMESPACE_PTX namespace acme { inline namespace v1 { namespace ptx {
#define ACME_END_NAMESPACE_PTX }}}

// Stops the build if a kernel reaches it, and only then. A quoted string is no PTX, so ptxas prints it in an error.
#define ACME_REFUSE(why) asm volatile("\"" why "\";")

#endif // ACME_CONFIG_H
