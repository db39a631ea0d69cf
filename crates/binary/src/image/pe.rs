//! How Windows and UEFI map a PE file, which is not quite what its section table says.

use object::read::pe::{ImageNtHeaders, ImageOptionalHeader, PeFile};
use object::{LittleEndian as LE, Object, ObjectSection, SectionIndex, pe};
use padmap_model::{Image, ImageFormat, Mapping, Section};

use super::PAGE;
use crate::graph::Name;

const SECTOR: u64 = 512;

pub fn read<Pe: ImageNtHeaders>(file: &PeFile<Pe>) -> (Image, Vec<SectionIndex>) {
    let header = file.nt_headers().optional_header();
    let [align, file_align] =
        [header.section_alignment(), header.file_alignment()].map(|align| u64::from(align.max(1)));
    let (base, image_size) = (header.image_base(), u64::from(header.size_of_image()).next_multiple_of(align));
    let is_efi = matches!(
        header.subsystem(),
        pe::IMAGE_SUBSYSTEM_EFI_APPLICATION
            | pe::IMAGE_SUBSYSTEM_EFI_BOOT_SERVICE_DRIVER
            | pe::IMAGE_SUBSYSTEM_EFI_RUNTIME_DRIVER
            | pe::IMAGE_SUBSYSTEM_EFI_ROM
    );
    // Windows reads a section by whole sectors, unless the image is aligned to less than a page. UEFI copies it.
    let by_sectors = align >= PAGE && file_align >= SECTOR && !is_efi;
    let in_file = |offset: u64, size: u64| size.min((file.data().len() as u64).saturating_sub(offset));

    let (mut sections, mut indices, mut mappings) = (Vec::new(), Vec::new(), Vec::new());
    for section in file.sections() {
        let raw = section.pe_section();
        let [rva, virtual_size, pointer, raw_size] =
            [raw.virtual_address, raw.virtual_size, raw.pointer_to_raw_data, raw.size_of_raw_data]
                .map(|number| u64::from(number.get(LE)));
        let size = if virtual_size == 0 { raw_size } else { virtual_size };
        let mapped = size.next_multiple_of(align).min(image_size.saturating_sub(rva));
        let offset = if by_sectors { pointer - pointer % SECTOR } else { pointer };
        let read = match by_sectors {
            _ if pointer == 0 || raw_size == 0 => 0,
            true => ((pointer + raw_size).next_multiple_of(file_align) - offset)
                .min(raw_size.next_multiple_of(PAGE)),
            false => raw_size,
        };
        let file_size = in_file(offset, read.min(mapped));
        let (name, address) =
            (Name(section.name_bytes().unwrap_or(raw.raw_name())).text(), base.wrapping_add(rva));
        mappings.push(Mapping {
            title: format!("section {name}"),
            address,
            size: mapped,
            offset,
            file_size,
            align: Some(align),
            rounded_from: (offset != pointer).then_some(pointer),
        });
        let offset = (file_size > 0).then_some(offset);
        sections.push(Section {
            name,
            address,
            size,
            offset,
            file_size,
            align,
            file_align,
            takes_no_room: false,
        });
        indices.push(section.index());
    }
    // The headers have all that lies before the first section.
    let size = mappings.iter().map(|mapping| mapping.address.wrapping_sub(base)).min().unwrap_or(image_size);
    let file_size = in_file(0, size.min(header.size_of_headers().into()));
    mappings.push(Mapping {
        title: "the headers".to_owned(),
        address: base,
        size,
        file_size,
        ..Mapping::default()
    });
    mappings.rotate_right(1);
    (Image { format: ImageFormat::Pe, base, sections, mappings }, indices)
}
