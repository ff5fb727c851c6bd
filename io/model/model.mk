# assimp is loaded when a scene first reads a model, by the name of the release that its headers belong to.
ASSIMP_LIBRARY = $(shell objdump -p $$($(CC) -print-file-name=libassimp.so) 2>/dev/null | sed -n 's/^ *SONAME *//p')
$(BUILD)/objects/io/model/assimp.o: private INCLUDES += $(patsubst %,-DTB_ASSIMP_LIBRARY='"%"',$(ASSIMP_LIBRARY))

# AddressSanitizer cannot pass on the exceptions of a C++ library that was not there at the start.
ifdef SANITIZE
LDLIBS += -Wl,--no-as-needed -lassimp -Wl,--as-needed
endif
