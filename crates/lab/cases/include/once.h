#pragma once
struct read_once { char level[__INCLUDE_LEVEL__]; };
