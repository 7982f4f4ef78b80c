// Questions to Debian's package database. Other systems have no packages, as far as these functions tell.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace drywave::provision::debian {

/// The package of each file that has one.
std::map<std::string, std::string> ownersOf(const std::vector<std::string>& files);
std::vector<std::string> filesOf(const std::string& package);
/// For each that is installed, as in "zlib1g 1:1.2.13 (source package zlib)".
std::vector<std::string> describe(const std::vector<std::string>& packages);
bool isInstalled(const std::string& package);

} // namespace drywave::provision::debian
