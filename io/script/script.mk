# Lua's ^ calls the C library's pow, whose last bit differs between platforms. So Lua is linked statically, from
# a copy in which that name is ours.
LUA_ARCHIVE ?= $(shell pkg-config --variable=libdir lua5.4 2>/dev/null)/liblua5.4.a
INCLUDES += $(patsubst -I%,-isystem %,$(shell pkg-config --cflags lua5.4 2>/dev/null))
LIBRARY_OBJECTS += $(BUILD)/lua.o

$(BUILD)/lua.o: $(BUILD)/command
	@$$($(CC) -print-prog-name=ld) -r -o $@ $(addprefix -u luaopen_,base coroutine math string table utf8) $(LUA_ARCHIVE)
	@$$($(CC) -print-prog-name=objcopy) --redefine-sym pow=tb_pow $@
