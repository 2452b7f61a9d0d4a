# What `cmake --install` installs, and the Debian package that CPack makes of it.
include(GNUInstallDirs)
install(TARGETS rpkisim)
install(PROGRAMS scripts/slurm.sh TYPE BIN RENAME rpkisim-slurm)
install(FILES ${man_page} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${completion} DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions
        RENAME rpkisim)
install(FILES README.md CHANGELOG.md LICENSE TYPE DOC)
install(DIRECTORY docs reports TYPE DOC OPTIONAL)
install(DIRECTORY configs DESTINATION ${CMAKE_INSTALL_DATADIR}/rpkisim)

set(CPACK_GENERATOR DEB)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PACKAGE_CONTACT "The rpkisim project <rpkisim@example.org>")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "simulator and emulator of RPKI repository synchronization")
set(CPACK_PACKAGE_DESCRIPTION
    "It measures what it costs to keep RPKI relying parties in sync over rsync,
RRDP and Erik Synchronization, as objects grow to post-quantum sizes. It runs
each protocol in process, or over real sockets and a shaped link.")
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ
    GROUP_EXECUTE WORLD_READ WORLD_EXECUTE) # whatever the umask is
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/debian_policy.cmake)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION net)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# `serve` and `--mode emu` run rsync, ip and tc.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "iproute2, rsync")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS ca-certificates)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS bash-completion)
include(CPack)
